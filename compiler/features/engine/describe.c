/* Describes the container engine's services. The core has described its view. */
#include "compiler/features/engine/engine.h"

static void describe_filter(struct report *report, json_t *service)
{
	static const struct {
		const char *key, *kind;
	} places[] = {
		{ "store", "store" },	      { "hosts", "hosts file" },
		{ "policy", "image policy" }, { "registries", "registries" },
		{ "drop_ins", "drop-ins" },
	};
	json_t *config = json_object_get(service, "config");
	bool builds = json_is_true(report_take(report, config, "build"));

	report_purpose(report, service, EFFECT_GRANT,
		       "passes only permitted requests to the container engine");
	if (builds)
		report_fact(report, &(struct fact){ .topic = TOPIC_ENGINE,
						    .effect = EFFECT_GRANT,
						    .kind = "build",
						    .subject = "images, with the classic builder",
						    .entry = service });
	for (size_t i = 0; i < ARRAY_LEN(places); i++) {
		const char *path = report_value(report, report_take(report, config, places[i].key));

		report_fact(report, &(struct fact){ .topic = TOPIC_ENGINE,
						    .effect = EFFECT_GRANT,
						    .kind = places[i].kind,
						    .subject = report_path(report, path),
						    .entry = service });
	}
	report_say(
		report, SECTION_REACHES,
		"It can run containers%s, in an engine of its own that has only its files and its "
		"network.",
		builds ? " and build images" : "");
}

void describe_engine(struct report *report)
{
	for (json_t *service = NULL; (service = report_service(report, "idmap", service));)
		report_purpose(report, service, EFFECT_GRANT,
			       "maps your subordinate ids, for the users in containers");
	for (json_t *service = NULL; (service = report_service(report, "containers", service));)
		describe_filter(report, service);
	if (!json_object_get(report_plan(report), "engine"))
		return;
	report_say(report, SECTION_KEEPS,
		   "Images and named volumes are kept for this target; containers are not.");
	report_say(
		report, SECTION_RISKS,
		"Containers expose more of the kernel, have no resource limits, and can leave files "
		"of your subordinate ids wherever the sandbox can write.");
	report_shares(report, "the store of images and volumes, for one engine at a time");
}
