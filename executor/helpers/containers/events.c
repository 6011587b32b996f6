/* For the run's record. The parser tells of each start, and the monitor writes it down. */
#include <string.h>

#include "executor/helpers/containers/filter.h"
#include "executor/lib/runs/record.h"
#include "executor/lib/service/events.h"

enum { KIND, ID, NAME, IMAGE, COMMAND };

/* It comes before the engine gets the request, so no container of a killed run is missing. */
void tell_of_request(const struct judgement *judgement)
{
	json_t *container = answer_about(judgement, ABOUT_CONTAINER);
	json_auto_t *words = NULL;

	if (judgement->route->flags & BUILDS)
		words = json_pack("[s]", "build");
	if (judgement->route->flags & STARTS && container) {
		words = json_pack("[sssss]", "container", text_of(container, "Id"),
				  name_of(container), text_of(member(container, "Config"), "Image"),
				  text_of(container, "Path"));
		json_array_extend(words, member(container, "Args"));
	}
	if (words)
		monitor_tell(words);
}

void note_request(char *const words[], size_t count)
{
	if (strcmp(words[KIND], "build") == 0)
		event_add(json_pack("{ss}", "event", "build"));
	else if (count > COMMAND)
		event_add(json_pack("{ss so so so so}", "event", "container", "id",
				    record_text(words[ID]), "name", record_text(words[NAME]),
				    "image", record_text(words[IMAGE]), "command",
				    record_words(words + COMMAND)));
}
