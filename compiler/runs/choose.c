#include <string.h>

#include "compiler/runs/choose.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/runs/list.h"
#include "executor/lib/util/buffer.h"
#include "executor/lib/util/json.h"

const char *run_label(const json_t *run)
{
	return text(run, *text(run, "name") ? "name" : "id");
}

/* One project may lie in another. The inner one is meant. */
static json_t *of_project(const json_t *runs, const char *here)
{
	json_t *found = json_array(), *run;
	size_t deepest = 0;

	FOR_EACH (run, runs) {
		size_t depth = strlen(text(run, "target"));

		if (!path_within(here, text(run, "target")) || depth < deepest)
			continue;
		if (depth > deepest)
			json_array_clear(found);
		deepest = depth;
		json_array_append(found, run);
	}
	return found;
}

json_t *runs_matching(const json_t *runs, const char *word, const char *here)
{
	json_auto_t *named = json_array(), *numbered = json_array(), *near = NULL;
	json_t *run;

	if (!word)
		return of_project(runs, here);
	FOR_EACH (run, runs)
		if (*word && text_is(run, "name", word))
			json_array_append(named, run);
		else if (strlen(word) >= SHORTEST_ID &&
			 strncmp(text(run, "id"), word, strlen(word)) == 0)
			json_array_append(numbered, run);
	near = of_project(named, here);
	if (json_array_size(near) > 0)
		return json_incref(near);
	return json_incref(json_array_size(named) > 0 ? named : numbered);
}

json_t *run_choose(const json_t *variables, const char *word)
{
	json_auto_t *runs = runs_list(variables, false);
	json_auto_t *found = runs_matching(runs, word, variable(variables, "target"));
	struct buffer ids = { 0 };
	json_t *run;

	if (json_array_size(found) == 1)
		return json_incref(json_array_get(found, 0));
	if (json_array_size(found) == 0 && word)
		die("no running sandbox has the name or id %s; `snugc ps` lists them", word);
	if (json_array_size(found) == 0)
		die("no sandbox runs in %s; start one with `snug`, or name one from `snugc ps`",
		    variable(variables, "target"));
	FOR_EACH (run, found)
		buffer_format(&ids, "%s%s", run_at ? ", " : "",
			      word ? text(run, "id") : run_label(run));
	die("%zu running sandboxes could be meant; name one of %s", json_array_size(found),
	    buffer_text(&ids));
}
