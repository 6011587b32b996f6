/* The helper that explains a run. hints.h says when it starts. */
#include <unistd.h>

#include "executor/helpers/hints/hints.h"
#include "executor/lib/util/json.h"

int main(void)
{
	struct aftermath a = { 0 };

	service_open(&a.service);
	program_name = "snugx";
	a.failed = number(a.service.config, "status") != 0;
	for (size_t i = 0; i < REMAINS_COUNT; i++)
		if (receive_byte(SERVICE_CONTROL_FD, &a.remains[i]) < 0)
			_exit(0);
	view_read(&a);
	if (a.failed) {
		hint_at_network(&a);
		hint_at_saving(&a);
	}
	hint_at_space(&a);
	name_lost_files(&a);
	_exit(0);
}
