/* What init leaves for the helper `hints`: a descriptor of each, or -1, in this order. */
#ifndef SNUG_REMAINS_H
#define SNUG_REMAINS_H

enum remains {
	REMAINS_MOUNTS, /* the namespace, without which the view would fall apart */
	REMAINS_ROOT,
	REMAINS_IPV4_COUNTERS,
	REMAINS_IPV6_COUNTERS,
	REMAINS_COUNT,
};

#endif
