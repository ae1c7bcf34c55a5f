#include "cli/options.h"
#include "cli/output.h"

static void print_option(const struct sbx_option *option)
{
	char letter[] = { '-', option->letter, ',', '\0' };
	SBX_AUTO_FREE char *spelled = sbx_format("%3s --%s %s", option->letter ? letter : "",
	                                         option->name, option->value ? option->value : "");

	sbx_line(stdout, SBX_PLAIN, "  %-34s %s", spelled, option->help);
}

void sbx_help_print(const struct sbx_command *command)
{
	SBX_AUTO(sbx_options) options = { 0 };

	sbx_options_gather(&options, command);
	sbx_line(stdout, SBX_BOLD, "usage: sandbox %s %s", command->name, command->usage);
	sbx_end_line(stdout);
	sbx_line(stdout, SBX_PLAIN, "%s.", command->summary);
	sbx_end_line(stdout);
	SBX_EACH(option, &options)
		print_option(option);
	for (const char *const *example = command->examples; example && *example; example++) {
		if (example == command->examples) {
			sbx_end_line(stdout);
			sbx_line(stdout, SBX_BOLD, "Examples:");
		}
		sbx_line(stdout, SBX_PLAIN, "  %s", *example);
	}
}

void sbx_help_describe(const struct sbx_command *const *commands)
{
	for (; *commands; commands++) {
		SBX_AUTO(sbx_options) options = { 0 };

		sbx_options_gather(&options, *commands);
		printf("%s\t%s\t", (*commands)->name, (*commands)->summary);
		SBX_EACH(option, &options)
			printf("%s--%s", option == options.items ? "" : " ", option->name);
		putchar('\n');
	}
}
