/* Changes one list in the text of a YAML file, and leaves every other byte as it is. */
#pragma once

#include "yaml/yaml.h"

/* The list at `group`.`key`, or the single value that stands for it. NULL if there is none. */
const struct sbx_yaml *sbx_yaml_edit_find(const struct sbx_yaml *root, const char *group,
                                          const char *key);

/* `root` is `text` parsed, and is stale afterwards. */
void sbx_yaml_edit_add(struct sbx_buffer *text, const struct sbx_yaml *root, const char *group,
                       const char *key, const char *value);
void sbx_yaml_edit_remove(struct sbx_buffer *text, const struct sbx_yaml *item);
