/* Describes displays, the clipboard and devices. */
#include "compiler/features/desktop/desktop.h"
#include "compiler/report/model.h"

static const struct display {
	const char *key, *variable, *detail, *sentence, *risk;
} displays[] = {
	{ "wayland", "WAYLAND_DISPLAY", "windows, and the clipboard while focused",
	  "It can open windows on your Wayland desktop.",
	  "Through Wayland it can read the clipboard while it has the focus. Some compositors (sway "
	  "and its kin) also let any client capture the screen and type." },
	{ "x11", "DISPLAY", "every window, key press and the clipboard",
	  "It can open windows on your X display.",
	  "X11 lets it read every X window, key press and the clipboard, and type into your "
	  "terminal: that is a way out." },
};

/* One service has both displays, so it is the variable that tells who asked for which. */
static const json_t *who_asked(const struct report *report, const struct display *display)
{
	json_t *entry;
	size_t i;

	json_array_foreach (json_object_get(report_plan(report), "environ"), i, entry)
		if (text_is(entry, "name", display->variable))
			return json_object_get(entry, "from");
	return NULL;
}

static void describe_displays(struct report *report, const json_t *service)
{
	report_purpose(report, service, EFFECT_NEUTRAL, "joins the sandbox to your display");
	for (const struct display *d = displays; d < displays + ARRAY_LEN(displays); d++) {
		if (!report_take(report, json_object_get(service, "config"), d->key))
			continue;
		report_fact(report, &(struct fact){ .topic = TOPIC_DESKTOP,
						    .effect = EFFECT_GRANT,
						    .kind = "display",
						    .subject = d->key,
						    .detail = d->detail,
						    .entry = service,
						    .from = who_asked(report, d) });
		report_provides(report, ASSET_DISPLAY);
		report_say(report, SECTION_REACHES, "%s", d->sentence);
		report_say(report, SECTION_RISKS, "%s", d->risk);
	}
}

static void describe_clipboard(struct report *report, const json_t *service)
{
	if (!json_is_true(report_take(report, json_object_get(service, "config"), "clipboard")))
		return;
	report_fact(report, &(struct fact){ .topic = TOPIC_DESKTOP,
					    .effect = EFFECT_GRANT,
					    .kind = "clipboard",
					    .subject = "copy",
					    .detail = "through the terminal; no reading",
					    .entry = service });
	report_say(report, SECTION_REACHES, "It can copy to your clipboard through the terminal.");
	report_say(
		report, SECTION_RISKS,
		"It can replace your clipboard at any moment, so what you paste may be its text.");
}

static bool is_granted_device(const json_t *mount)
{
	return text_is(mount, "kind", "dev") && !array_has(json_object_get(mount, "from"), "snug");
}

void describe_desktop(struct report *report)
{
	json_t *service = NULL, *mount;
	size_t i;

	while ((service = report_service(report, "display", service)))
		describe_displays(report, service);
	while ((service = report_service(report, "terminal", service)))
		describe_clipboard(report, service);
	json_array_foreach (json_object_get(report_plan(report), "mounts"), i, mount)
		if (is_granted_device(mount))
			report_say(
				report, SECTION_RISKS,
				"It talks to device drivers directly, so their flaws are within its "
				"reach.");
}
