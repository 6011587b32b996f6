/* What a whole escape sequence does. The names are those of xterm's "Control Sequences". */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/terminal/escapes.h"
#include "executor/lib/util/util.h"

#define DIGITS "0123456789"
#define BASE64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" DIGITS "+/="

enum {
	OSC_FONT = 50, /* iTerm2 has also taken its own commands here */
	OSC_CLIPBOARD = 52,
	OSC_ITERM = 1337,
	OSC_KITTY_CLIPBOARD = 5522,
	/* A terminal may wrap a larger number round to a small one. */
	LARGEST_NUMBER = 32767,
};

/* The mouse, the focus, the colour scheme, the window's size, and pasting in kitty. */
static const unsigned long reporting_modes[] = { 9, 1000, 1002, 1003, 1004, 2031, 2048, 5522 };

static const char *after(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

static bool is_among(unsigned long number, const unsigned long *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (numbers[i] == number)
			return true;
	return false;
}

/* `arguments` is "SELECTIONS;DATA". Only plain base64 counts as a copy. */
static enum sequence_kind clipboard_kind(const char *arguments)
{
	const char *data = after(arguments + strspn(arguments, "cpqs" DIGITS), ";");

	if (data && !data[strspn(data, BASE64)])
		return SEQUENCE_COPY;
	return strchr(arguments, '?') ? SEQUENCE_PASTE : SEQUENCE_REFUSED;
}

/* `body` is what follows ESC ]. */
static enum sequence_kind command_kind(const char *body)
{
	/* Titles, the directory, links, notifications, resetting colours, and marks of prompts. */
	static const unsigned long silent[] = {
		0, 1, 2, 7, 8, 9, 104, 110, 111, 112, 133, 633, 777
	};
	size_t digits = strspn(body, DIGITS);
	unsigned long number = strtoul(body, NULL, 10);
	const char *arguments = body + digits + (body[digits] == ';');

	if (body[0] == 'P' || body[0] == 'R') /* the Linux console's palette */
		return SEQUENCE_SILENT;
	if (digits == 0 || number > LARGEST_NUMBER || (body[digits] && body[digits] != ';'))
		return SEQUENCE_REFUSED;
	if (number == OSC_CLIPBOARD)
		return clipboard_kind(arguments);
	if (number == OSC_KITTY_CLIPBOARD)
		return SEQUENCE_REFUSED;
	if (number == OSC_ITERM && after(arguments, "File="))
		return SEQUENCE_SILENT;
	if ((number == OSC_ITERM || number == OSC_FONT) && strcasestr(arguments, "copy"))
		return SEQUENCE_REFUSED;
	return is_among(number, silent, ARRAY_LEN(silent)) ? SEQUENCE_SILENT : SEQUENCE_QUESTION;
}

/* The relay counts the answers to STATUS_REQUEST, so no other spelling of that may pass. */
static enum sequence_kind status_request_kind(const char *body)
{
	const char *number = body + (body[0] == '?' || body[0] == '>');
	size_t digits = strspn(number, DIGITS);

	if (digits > strlen("999") || number[0] == '0' || strcmp(number + digits, "n") != 0 ||
	    (number != body && strcmp(number, "5n") == 0))
		return SEQUENCE_REFUSED;
	return SEQUENCE_QUESTION;
}

/* Operations 20 and 21 report the icon's name and the title, which the sandbox can choose. */
static enum sequence_kind window_operation_kind(const char *body)
{
	unsigned long operation = strtoul(body, NULL, 10);

	if (operation == 20 || operation == 21 || operation > LARGEST_NUMBER)
		return SEQUENCE_REFUSED;
	return operation == 22 || operation == 23 ? SEQUENCE_SILENT : SEQUENCE_QUESTION;
}

/* `body` is what follows ESC [. */
static enum sequence_kind control_sequence_kind(const char *body)
{
	/* Moving, erasing, scrolling, colours, modes, the keyboard's protocol, the cursor's shape.
	 */
	static const struct {
		const char *marker, *intermediate, *finals;
	} silent[] = {
		{ "", "", "@ABCDEFGHIJKLMPSTXZ`abdefghlmrsu" },
		{ "?", "", "JKhl" },
		{ ">", "", "mu" },
		{ "<", "", "u" },
		{ "=", "", "u" },
		{ "", " ", "q" },
		{ "", "!", "p" },
	};
	char final = body[strlen(body) - 1];

	if (final == 'n')
		return status_request_kind(body);
	if (final == 't')
		return window_operation_kind(body);
	for (size_t i = 0; i < ARRAY_LEN(silent); i++) {
		const char *rest = after(body, silent[i].marker);

		if (rest)
			rest = after(rest + strspn(rest, DIGITS ";:"), silent[i].intermediate);
		if (rest && rest[0] == final && strchr(silent[i].finals, final))
			return SEQUENCE_SILENT;
	}
	return SEQUENCE_QUESTION;
}

/*
 * tmux hands `content` to the terminal that it runs in, whose answers the relay cannot wait for. So
 * it must be one whole string: a command that gets no answer, or a picture in kitty's protocol.
 */
static enum sequence_kind wrapped_kind(const char *content)
{
	const char *command = after(content, ESC ESC "]");
	const char *body = command ? command : after(content, ESC ESC "_G");
	size_t length = body ? strcspn(body, ESC "\a") : 0;
	AUTO_FREE char *inner = NULL;
	enum sequence_kind kind;

	if (!body)
		return SEQUENCE_REFUSED;
	if (strcmp(body + length, ESC STRING_END) != 0 &&
	    !(command && strcmp(body + length, "\a") == 0))
		return SEQUENCE_REFUSED;
	if (!command)
		return SEQUENCE_SILENT;
	inner = format("%.*s", (int)length, body);
	kind = command_kind(inner);
	return kind == SEQUENCE_QUESTION ? SEQUENCE_REFUSED : kind;
}

/* GNU screen hands such a string on unread, so that two could add up to a C1 control. */
static enum sequence_kind device_control_kind(const char *body)
{
	for (const char *byte = body; *byte; byte++)
		if (*byte & 0x80)
			return SEQUENCE_REFUSED;
	return *body ? SEQUENCE_QUESTION : SEQUENCE_REFUSED;
}

enum sequence_kind sequence_kind(const char *sequence)
{
	const char *wrapped = after(sequence, TMUX_WRAPPER);
	const char *body = sequence + 2;

	switch (sequence[1]) {
	case '[':
		return control_sequence_kind(body);
	case ']':
		return command_kind(body);
	case 'P':
		return wrapped ? wrapped_kind(wrapped) : device_control_kind(body);
	default:
		return strchr("78=>DEHMck()#\\", sequence[1]) ? SEQUENCE_SILENT : SEQUENCE_QUESTION;
	}
}

static void note_mode(unsigned long mode, bool is_on, struct escapes *filter)
{
	if (mode == 47 || mode == 1047 || mode == 1049)
		filter->on_alternate_screen = is_on;
	for (size_t i = 0; i < ARRAY_LEN(reporting_modes); i++)
		if (mode == reporting_modes[i] && is_on)
			filter->reporting |= 1U << i;
		else if (mode == reporting_modes[i])
			filter->reporting &= ~(1U << i);
}

void sequence_note_modes(const char *sequence, struct escapes *filter)
{
	const char *mode = after(sequence, ESC "[?");
	const char *final = mode ? mode + strspn(mode, DIGITS ";") : "";

	if (*final != 'h' && *final != 'l')
		return;
	for (; mode < final; mode += strspn(mode, DIGITS) + 1)
		note_mode(strtoul(mode, NULL, 10), *final == 'h', filter);
}

void sequence_end_modes(unsigned int reporting, struct buffer *out)
{
	for (size_t i = 0; i < ARRAY_LEN(reporting_modes); i++)
		if (reporting & 1U << i)
			buffer_format(out, ESC "[?%lul", reporting_modes[i]);
}
