/* Describes whose settings the package managers get. */
#include "compiler/features/packages/packages.h"
#include "compiler/features/settings/settings.h"
#include "executor/lib/util/json.h"

static void describe_manager(struct report *report, const json_t *service, const char *name)
{
	json_t *config = member(service, "config"), *choices = member(config, name);
	size_t known = json_is_array(member(choices, "carry"));

	/* One that has any other member is left to be shown raw. */
	known += json_is_array(member(choices, "omit"));
	if (!json_is_object(choices) || json_object_size(choices) != known)
		return;
	report_take(report, config, name);
	report_fact(report, &(struct fact){ .topic = TOPIC_IDENTITY,
					    .effect = EFFECT_GRANT,
					    .kind = "settings",
					    .subject = name,
					    .detail = "yours, without tokens, read at launch",
					    .entry = service });
	report_list(report, SECTION_USES, "It has your settings for {}, without tokens.", name);
	describe_setting_choices(report, service, name, choices);
}

void describe_packages(struct report *report)
{
	static const char *const names[] = { PACKAGE_MANAGERS };

	for (json_t *service = NULL; (service = report_service(report, "packages", service));) {
		report_purpose(report, service, EFFECT_GRANT, "writes package managers' settings");
		for (size_t i = 0; i < ARRAY_LEN(names); i++)
			describe_manager(report, service, names[i]);
	}
}
