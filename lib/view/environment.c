#include "view/scene.h"

#define USUAL_PATH "/usr/local/bin:/usr/bin:/bin"

void sbx_view_pass(struct sbx_view *view, const char *name)
{
	const char *value = getenv(name);

	if (value)
		sbx_variables_set(&view->environment, name, value);
}

void sbx_scene_add_environment(struct scene *scene)
{
	const struct sbx_view_request *request = scene->request;
	const char *search_path = request->search_path;

	if (!request->in_image) {
		sbx_strings_addf(&scene->view->environment, "PATH=%s",
		                 search_path && *search_path ? search_path : USUAL_PATH);
		SBX_EACH(name, &scene->catalog->pass_with_programs)
			sbx_view_pass(scene->view, *name);
	}
	SBX_EACH(name, &scene->catalog->pass)
		sbx_view_pass(scene->view, *name);
	SBX_EACH(definition, &scene->catalog->caches)
		sbx_variables_put(&scene->view->environment, *definition);
	if (scene->pnpm_store)
		sbx_scene_name_pnpm_store(scene);
	SBX_EACH(name, &request->policy->env.pass)
		if (!sbx_policy_bound_hosts(request->policy, *name))
			sbx_view_pass(scene->view, *name);
	SBX_EACH(definition, &request->policy->env.set)
		sbx_variables_put(&scene->view->environment, *definition);
}
