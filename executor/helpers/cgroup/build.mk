cgroup_LIBS = -lsystemd
