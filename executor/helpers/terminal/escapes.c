/* Divides the sandbox's output into text and escape sequences, by the grammar of ECMA-48. */
#include <string.h>

#include "executor/helpers/terminal/escapes.h"

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"
/* OSC, DCS, SOS, PM and APC, and the window's name in screen and tmux. */
#define STRING_OPENERS "]PX^_k"

enum {
	ENQUIRY = 0x05,
	BELL = 0x07,
	CANCEL = 0x18,
	SUBSTITUTE = 0x1a,
	ESCAPE = 0x1b,
	DELETE = 0x7f,
	C1_LEAD = 0xc2, /* in UTF-8, with a byte below C1_END after it */
	C1_OSC = 0x9d,
	C1_END = 0xa0,
};

static bool may_pass(struct escapes *filter, enum sequence_kind kind)
{
	switch (kind) {
	case SEQUENCE_SILENT:
		return true;
	case SEQUENCE_QUESTION:
		filter->asked |= filter->may_ask;
		return filter->may_ask;
	case SEQUENCE_COPY:
		filter->dropped_copy |= !filter->may_copy;
		return filter->may_copy;
	case SEQUENCE_PASTE:
		filter->dropped_paste = true;
		return false;
	default:
		return false;
	}
}

static void drop_sequence(struct escapes *filter)
{
	buffer_clear(&filter->sequence);
	filter->state = IN_TEXT;
}

static void end_sequence(struct escapes *filter, const char *terminator)
{
	const char *sequence = buffer_text(&filter->sequence);

	if (!filter->sequence.overflowed && may_pass(filter, sequence_kind(sequence))) {
		buffer_add_text(&filter->out, sequence);
		buffer_add_text(&filter->out, terminator);
		sequence_note_modes(sequence, filter);
		if (strcmp(sequence, STATUS_REQUEST) == 0)
			filter->status_requests++;
	}
	drop_sequence(filter);
}

static void begin_sequence(struct escapes *filter)
{
	drop_sequence(filter);
	buffer_add_text(&filter->sequence, ESC);
	filter->state = IN_ESCAPE;
}

/* CAN has nothing to cancel here, and some terminals would draw it. */
static void take_text(struct escapes *filter, uint8_t byte)
{
	if (byte == CANCEL)
		return;
	if (byte == ESCAPE)
		begin_sequence(filter);
	else if (byte != ENQUIRY || may_pass(filter, SEQUENCE_QUESTION))
		buffer_add(&filter->out, &byte, 1);
}

/* A control character in the middle of a sequence acts at once, and the sequence goes on. */
static void take_in_sequence(struct escapes *filter, uint8_t byte)
{
	bool is_second = filter->sequence.length == 1;
	uint8_t first_final = filter->state == IN_ESCAPE ? '0' : '@';

	if (byte == DELETE)
		return;
	if (byte == CANCEL || byte == SUBSTITUTE || byte > DELETE)
		drop_sequence(filter);
	if (byte < ' ' || byte > DELETE) {
		take_text(filter, byte);
		return;
	}
	buffer_add(&filter->sequence, &byte, 1);
	if (is_second && byte == '[')
		filter->state = IN_CONTROL_SEQUENCE;
	else if (is_second && strchr(STRING_OPENERS, byte))
		filter->state = IN_STRING;
	else if (byte >= first_final)
		end_sequence(filter, "");
}

static bool sequence_starts(const struct escapes *filter, const char *start)
{
	return strncmp(buffer_text(&filter->sequence), start, strlen(start)) == 0;
}

/* The Linux console's commands for its palette have no terminator. */
static bool is_whole_palette_command(const struct escapes *filter)
{
	return sequence_starts(filter, ESC "]R") ||
	       (filter->sequence.length == strlen(ESC "]Pnrrggbb") &&
		sequence_starts(filter, ESC "]P"));
}

/* Terminals differ on control characters in a string, so those are left out. */
static void take_in_string(struct escapes *filter, uint8_t byte)
{
	if (byte == ESCAPE) {
		filter->state = IN_STRING_AFTER_ESCAPE;
	} else if (byte == CANCEL || byte == SUBSTITUTE) {
		drop_sequence(filter);
	} else if (byte == BELL && sequence_starts(filter, ESC "]")) {
		end_sequence(filter, "\a");
	} else if ((byte >= ' ' && byte != DELETE) ||
		   (byte == BELL && sequence_starts(filter, TMUX_WRAPPER))) {
		buffer_add(&filter->sequence, &byte, 1);
		if (is_whole_palette_command(filter))
			end_sequence(filter, STRING_END);
	}
}

/* ESC ends a string, whatever follows it. In tmux's wrapper alone, two stand for one. */
static void take_after_escape_in_string(struct escapes *filter, uint8_t byte)
{
	if (byte == ESCAPE && sequence_starts(filter, TMUX_WRAPPER)) {
		buffer_add_text(&filter->sequence, ESC ESC);
		filter->state = IN_STRING;
		return;
	}
	end_sequence(filter, STRING_END);
	if (byte != '\\') {
		begin_sequence(filter);
		take_in_sequence(filter, byte);
	}
}

static void take(struct escapes *filter, uint8_t byte)
{
	if (filter->state == IN_TEXT)
		take_text(filter, byte);
	else if (filter->state == IN_STRING)
		take_in_string(filter, byte);
	else if (filter->state == IN_STRING_AFTER_ESCAPE)
		take_after_escape_in_string(filter, byte);
	else
		take_in_sequence(filter, byte);
}

static void take_replacement(struct escapes *filter)
{
	for (const char *byte = REPLACEMENT_CHARACTER; *byte; byte++)
		take(filter, (uint8_t)*byte);
}

static unsigned int continuations_after(uint8_t lead)
{
	if (lead < C1_LEAD || lead > 0xf4)
		return 0;
	if (lead < 0xe0)
		return 1;
	return lead < 0xf0 ? 2 : 3;
}

/*
 * U+0080 to U+009F are second spellings of ESC and a letter, to some terminals only. They are
 * replaced, and so is a bare 0x9d, which starts an OSC to a terminal that does not use UTF-8.
 */
static void take_without_c1(struct escapes *filter, uint8_t byte)
{
	bool continues = filter->continuations > 0 && (byte & 0xc0) == 0x80;
	bool after_lead = filter->after_c1_lead;

	filter->continuations = continues ? filter->continuations - 1 : continuations_after(byte);
	filter->after_c1_lead = byte == C1_LEAD;
	if (after_lead && byte >= C1_END) {
		take(filter, C1_LEAD);
	} else if (after_lead) {
		take_replacement(filter);
		if (continues)
			return;
	}
	if (byte == C1_OSC && !continues)
		take_replacement(filter);
	else if (byte != C1_LEAD)
		take(filter, byte);
}

static size_t plain_text_length(const uint8_t *bytes, size_t length)
{
	size_t count = 0;

	while (count < length && bytes[count] < DELETE && bytes[count] != ESCAPE &&
	       bytes[count] != ENQUIRY && bytes[count] != CANCEL)
		count++;
	return count;
}

void escapes_feed(struct escapes *filter, const uint8_t *bytes, size_t length)
{
	filter->sequence.limit = MAX_SEQUENCE_BYTES;
	filter->out.limit = 2 * MAX_SEQUENCE_BYTES;
	for (size_t at = 0; at < length;) {
		bool in_text = filter->state == IN_TEXT && filter->continuations == 0;
		size_t plain = in_text ? plain_text_length(bytes + at, length - at) : 0;

		if (plain > 0)
			buffer_add(&filter->out, bytes + at, plain);
		else
			take_without_c1(filter, bytes[at++]);
		at += plain;
	}
}

void escapes_finish(struct escapes *filter)
{
	if (filter->state == IN_STRING || filter->state == IN_STRING_AFTER_ESCAPE)
		end_sequence(filter, STRING_END);
	drop_sequence(filter);
	sequence_end_modes(filter->reporting, &filter->out);
	filter->reporting = 0;
}
