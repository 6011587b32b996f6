/*
 * The tokens of TOML 1.1. "1.5" is two keys or one float, depending on where it stands, so the
 * scanner follows the brackets: it is in INITIAL where a key can come, and in VALUE elsewhere.
 * encoding.c has already refused control characters and broken UTF-8.
 */

%option reentrant prefix="toml_yy" extra-type="struct parse *"
%option 8bit never-interactive warn nodefault noyywrap noinput nounput

%top{
#include "executor/lib/util/util.h"
#include "parser.h"
}

%{
#define YY_FATAL_ERROR(message) ((void)yy_fatal_error, die("%s", message))
#define YY_USER_ACTION                                        \
	*at = parse->cursor;                                  \
	*token = (struct token){ .at = *at };                 \
	parse->cursor = location_after(*at, LENGTH);          \
	token->end = location_bytes(parse->cursor);
#define LENGTH ((size_t)yyleng)
/* TOKEN_TOML_YYerror stops the parser, and leaves the recorded mistake as it is. */
#define EMIT(kind, decoded) return (decoded) ? TOKEN_##kind : TOKEN_TOML_YYerror
#define FAIL(what, hint) return parse_fail(parse, *at, what, hint), TOKEN_TOML_YYerror

static void open_bracket(struct parse *parse, char bracket);
static void close_bracket(struct parse *parse);
static bool in_array(const struct parse *parse);
%}

%x VALUE

bare_key	[A-Za-z0-9_-]+

basic		\"([^"\\\n]|\\.)*\"
literal		'[^'\n]*'
long_basic	\"{3}(\"{0,2}([^"\\]|\\(.|\n)))*\"{3,5}
long_literal	'{3}('{0,2}[^'])*'{3,5}

digits		[0-9](_?[0-9])*
decimal		[+-]?(0|[1-9](_?[0-9])*)
fraction	\.{digits}
exponent	[eE][+-]?{digits}
float		{decimal}({fraction}|{fraction}?{exponent})|[+-]?(inf|nan)

date		[0-9]{4}-[0-9]{2}-[0-9]{2}
clock		[0-9]{2}:[0-9]{2}
time		{clock}(:[0-9]{2}(\.[0-9]+)?)?
offset		[Zz]|[+-]{clock}

%%

%{
	struct parse *parse = yyextra;
	struct token *token = &value->TOKEN_SCALAR;
%}

<*>{
[ \t]+		|
#[^\r\n]*	;
\r?\n		{
			if (parse->bracket_count == 0)
				BEGIN(INITIAL);
			return TOKEN_NEWLINE;
		}
","		{ BEGIN(in_array(parse) ? VALUE : INITIAL); return ','; }
"}"		{ close_bracket(parse); BEGIN(VALUE); return '}'; }
<<EOF>>		{ *at = parse->cursor; return TOKEN_YYEOF; }
}

{bare_key}	{
			token->string = arena_copy(parse->arena, yytext, LENGTH);
			token->length = LENGTH;
			return TOKEN_KEY;
		}
{basic}		|
{literal}	EMIT(KEY, decode_string(parse, token, LENGTH));
\"{3}|'{3}	FAIL("a key cannot be a multi-line string", "use one quote on each side");
"[["		return TOKEN_OPEN_ARRAY_HEADER;
"]]"		return TOKEN_CLOSE_ARRAY_HEADER;
[\[\].]		return yytext[0];
"="		{ BEGIN(VALUE); return '='; }

<VALUE>{
"["		{ open_bracket(parse, '['); return '['; }
"{"		{ open_bracket(parse, '{'); BEGIN(INITIAL); return '{'; }
"]"		{ close_bracket(parse); return ']'; }

{basic}		|
{literal}	|
{long_basic}	|
{long_literal}	EMIT(SCALAR, decode_string(parse, token, LENGTH));
\"{3}|'{3}	FAIL("this multi-line string is never closed", "end it with the same three quotes");

true|false	{
			token->type = TOML_BOOL;
			token->boolean = yytext[0] == 't';
			return TOKEN_SCALAR;
		}

{decimal}			EMIT(SCALAR, decode_integer(parse, token, LENGTH, 10));
0x[0-9A-Fa-f](_?[0-9A-Fa-f])*	EMIT(SCALAR, decode_integer(parse, token, LENGTH, 16));
0o[0-7](_?[0-7])*		EMIT(SCALAR, decode_integer(parse, token, LENGTH, 8));
0b[01](_?[01])*			EMIT(SCALAR, decode_integer(parse, token, LENGTH, 2));
{float}				EMIT(SCALAR, decode_float(parse, token, LENGTH));

{date}[Tt ]{time}{offset}	EMIT(SCALAR, decode_time(parse, token, LENGTH, TOML_DATETIME));
{date}[Tt ]{time}		EMIT(SCALAR, decode_time(parse, token, LENGTH, TOML_DATETIME_LOCAL));
{date}				EMIT(SCALAR, decode_time(parse, token, LENGTH, TOML_DATE_LOCAL));
{time}				EMIT(SCALAR, decode_time(parse, token, LENGTH, TOML_TIME_LOCAL));

	/* Takes the whole of a word like 2GiB, which would otherwise pass for 2 and a stray GiB. */
[A-Za-z0-9_+.:-]+		return TOKEN_TOML_YYUNDEF;
}

<*>["']		{
			FAIL("this string is not closed on its line",
			     "add the closing quote; a string of several lines takes three quotes");
		}
<*>.		return TOKEN_TOML_YYUNDEF;

%%

/* The tree refuses a bracket past the limit before another is scanned. */
static void open_bracket(struct parse *parse, char bracket)
{
	if (parse->bracket_count < sizeof(parse->brackets))
		parse->brackets[parse->bracket_count++] = bracket;
}

static void close_bracket(struct parse *parse)
{
	if (parse->bracket_count > 0)
		parse->bracket_count--;
}

static bool in_array(const struct parse *parse)
{
	return parse->bracket_count > 0 && parse->brackets[parse->bracket_count - 1] == '[';
}

bool parse_document(struct parse *parse, size_t length)
{
	yyscan_t scanner;
	bool parsed;

	if (yylex_init_extra(parse, &scanner) != 0)
		die("out of memory");
	/* With the whole text in one buffer, flex never scans a long token twice. */
	yy_scan_bytes(parse->cursor.text, (int)length, scanner);
	parsed = toml_yyparse(scanner, parse) == 0;
	yylex_destroy(scanner);
	return parsed;
}
