#include "executor/helpers/packages/formats/formats.h"
#include "grammar/json.h"

static json_t *read_toml(char *text)
{
	return toml_to_json(text);
}

const struct format toml_format = { "TOML", read_toml, toml_from_json };
