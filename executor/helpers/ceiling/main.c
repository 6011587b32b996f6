/* Holding a plan against the ceiling takes the compiler's reports, so snugc answers snugx itself.
 */
#include <unistd.h>

#include "executor/lib/util/util.h"

int main(void)
{
	static char name[] = "snug-ceiling";
	const char *snugc = installed_path("../bin/snugc");

	execv(snugc, (char *[]){ name, NULL });
	die("cannot run %s to judge the plan by this machine's ceiling: %m; install snug again",
	    snugc);
}
