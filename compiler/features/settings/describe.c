/* Describes settings.carry and settings.omit. */
#include "compiler/features/settings/settings.h"
#include "executor/lib/util/json.h"

struct choice {
	const char *key, *kind, *sentence;
	enum effect effect;
};

/* An omitted setting may be one that restricts, so any change to that list widens. */
static const struct choice choices[] = {
	{ "carry", "carry setting", "It also has your settings {}.", EFFECT_GRANT },
	{ "omit", "omit setting", "It is not given your settings {}.", EFFECT_UNKNOWN },
};

void describe_setting_choices(struct report *report, const json_t *service, const char *tool,
			      const json_t *config)
{
	json_t *key;

	for (const struct choice *c = choices; c < choices + ARRAY_LEN(choices); c++) {
		if (!json_is_array(member(config, c->key)))
			continue;
		FOR_EACH (key, report_take(report, config, c->key)) {
			const char *name =
				report_text(report, "%s:%s", tool, report_value(report, key));

			report_fact(report, &(struct fact){ .topic = TOPIC_IDENTITY,
							    .effect = c->effect,
							    .kind = c->kind,
							    .subject = name,
							    .entry = service });
			report_list(report, SECTION_USES, c->sentence, name);
		}
	}
}
