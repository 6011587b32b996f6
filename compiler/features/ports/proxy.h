/* `snugc proxy`: lets the user's browser, and nothing else, through a sandbox's HTTP doors. */
#ifndef SNUG_PROXY_H
#define SNUG_PROXY_H

#include "executor/lib/net/message.h"
#include "executor/lib/util/util.h"

#define SECRET_DIGITS 32
#define TOKEN_PATH "/?snug_token="
#define COOKIE_NAME "snug_door"

/* admit.c: who may come in. */
struct entrance {
	char authority[sizeof("127.255.255.255:65535")];
	char token[SECRET_DIGITS + 1];	 /* in the link; good once */
	char session[SECRET_DIGITS + 1]; /* in the cookie that the link sets */
};

enum admission {
	ADMIT_PASS,
	ADMIT_TOKEN, /* the link: set the cookie, and draw a new token */
	ADMIT_WRONG_HOST,
	ADMIT_OTHER_SITE,
	ADMIT_SPENT_TOKEN,
	ADMIT_NO_SESSION,
};

void secret_draw(char secret[SECRET_DIGITS + 1]);
/* Takes the session's cookie out of the request, so that the sandbox never learns it. */
enum admission admit(const struct entrance *entrance, struct http_head *request);

/* door.c. Serves in the event loop, and prints each link. `way` is what the helper handed over. */
struct door *door_open(const char *name, int way);
/* Stops listening. */
void door_close(struct door *door);

#endif
