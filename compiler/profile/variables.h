/* What snug knows about environment variables. */
#ifndef SNUG_VARIABLES_H
#define SNUG_VARIABLES_H

enum variable_trait {
	VARIABLE_PATH = 1 << 0,	 /* one path */
	VARIABLE_LIST = 1 << 1,	 /* paths between colons */
	VARIABLE_CODE = 1 << 2,	 /* programs run or load what it names */
	VARIABLE_OWNED = 1 << 3, /* snug sets it */
	VARIABLE_GAPS = 1 << 4,	 /* an empty element stands for more directories */
	VARIABLE_KNOWN = 1 << 5,
};

/* 0 for a name that snug knows nothing about. */
unsigned int variable_traits(const char *name);

#endif
