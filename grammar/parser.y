/* The syntax of TOML 1.1. The actions only hand each part to tree.c. */

%require "3.6"
%define api.pure full
%define api.prefix {toml_yy}
%define api.token.prefix {TOKEN_}
%define api.value.type union
%define api.location.type {struct location}
%define parse.error custom
%define parse.lac full
%locations
%param {void *scanner}
%parse-param {struct parse *parse}
%expect 0

%code requires {
#include "grammar/parse.h"
}

%code provides {
#define YY_DECL int toml_yylex(TOML_YYSTYPE *value, struct location *at, void *yyscanner)
YY_DECL;
}

%code {
/* A phrase is located where it starts. */
#define YYLLOC_DEFAULT(phrase, parts, count) ((phrase) = YYRHSLOC(parts, (count) ? 1 : 0))
#define MUST(step) do { if (!(step)) YYABORT; } while (0)

static void yyerror(const struct location *at, void *scanner, struct parse *parse,
		    const char *message);
}

%initial-action { @$ = parse->cursor; }

%token <struct token> KEY SCALAR
%token NEWLINE OPEN_ARRAY_HEADER CLOSE_ARRAY_HEADER
%nterm <struct place> key header

%%

document
	: statement
	| document NEWLINE statement
	;

statement
	: %empty
	| pair
	| '[' header ']'				{ MUST(tree_open_table(parse, &$2)); }
	| OPEN_ARRAY_HEADER header CLOSE_ARRAY_HEADER	{ MUST(tree_open_table_in_array(parse, &$2)); }
	;

header
	: KEY			{ $$ = (struct place){ parse->root, $1 }; }
	| header '.' KEY	{ $$ = (struct place){ tree_enter_header(parse, &$1), $3 };
				  MUST($$.table); }
	;

key
	: KEY			{ $$ = (struct place){ parse->open, $1 }; }
	| key '.' KEY		{ $$ = (struct place){ tree_enter_dotted(parse, &$1), $3 };
				  MUST($$.table); }
	;

pair
	: key '='		{ MUST(tree_expect_value(parse, &$1)); }
	  value
	;

value
	: SCALAR		{ MUST(tree_add_scalar(parse, &$1)); }
	| '['			{ MUST(tree_open_value(parse, TOML_ARRAY, @1)); }
	  elements ']'		{ tree_close_value(parse, @4); }
	| '{'			{ MUST(tree_open_value(parse, TOML_TABLE, @1)); }
	  pairs '}'		{ tree_close_value(parse, @4); }
	;

elements
	: elements_with_commas
	| elements_with_commas value newlines
	;

elements_with_commas
	: newlines
	| elements_with_commas value newlines ',' newlines
	;

pairs
	: pairs_with_commas
	| pairs_with_commas pair newlines
	;

pairs_with_commas
	: newlines
	| pairs_with_commas pair newlines ',' newlines
	;

newlines
	: %empty
	| newlines NEWLINE
	;

%%

static bool accepts(const yypcontext_t *context, yysymbol_kind_t wanted)
{
	yysymbol_kind_t accepted[YYNTOKENS];
	int count = yypcontext_expected_tokens(context, accepted, YYNTOKENS);

	for (int i = 0; i < count; i++)
		if (accepted[i] == wanted)
			return true;
	return false;
}

/* Bison numbers a one-character token as it likes. */
static bool accepts_character(const yypcontext_t *context, int character)
{
	return accepts(context, YYTRANSLATE(character));
}

static enum expectation expectation(const yypcontext_t *context)
{
	if (accepts(context, YYSYMBOL_OPEN_ARRAY_HEADER))
		return EXPECT_STATEMENT;
	if (accepts(context, YYSYMBOL_KEY))
		return EXPECT_KEY;
	if (accepts(context, YYSYMBOL_SCALAR))
		return EXPECT_VALUE;
	if (accepts(context, YYSYMBOL_CLOSE_ARRAY_HEADER))
		return EXPECT_ARRAY_HEADER_END;
	if (accepts_character(context, '='))
		return EXPECT_EQUALS;
	if (accepts_character(context, '.'))
		return EXPECT_HEADER_END;
	if (accepts_character(context, ']'))
		return EXPECT_ARRAY_END;
	if (accepts_character(context, '}'))
		return EXPECT_TABLE_END;
	return EXPECT_LINE_END;
}

static int yyreport_syntax_error(const yypcontext_t *context, void *scanner, struct parse *parse)
{
	(void)scanner;
	explain_syntax_error(parse, *yypcontext_location(context), expectation(context));
	return 0;
}

/* Reached only when the parser's stack cannot grow. */
static void yyerror(const struct location *at, void *scanner, struct parse *parse,
		    const char *message)
{
	(void)scanner;
	parse_fail(parse, *at, message, NULL);
}
