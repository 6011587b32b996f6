/*
 * traffic serve PORT | traffic up|down HOST PORT
 *
 * A client moves bytes over one connection for a second, and prints the rate in Gbit/s. An upload
 * counts until the server has read it all.
 */
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "executor/lib/net/loop.h"
#include "executor/lib/util/util.h"

#define DURATION_MS 1000

static char block[256 << 10];

static int open_socket(const char *host, const char *port)
{
	struct addrinfo hints = { AI_PASSIVE, AF_INET, SOCK_STREAM, .ai_protocol = 0 }, *found;
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	if (getaddrinfo(host, port, &hints, &found) != 0)
		die("cannot resolve %s", host ? host : port);
	if (host ? connect(fd, found->ai_addr, found->ai_addrlen) < 0
		 : bind(fd, found->ai_addr, found->ai_addrlen) < 0 || listen(fd, 1) < 0)
		die("cannot use port %s: %m", port);
	freeaddrinfo(found);
	return fd;
}

static size_t send_for_a_while(int fd)
{
	long long end = loop_now() + DURATION_MS;
	size_t bytes = 0;

	for (; loop_now() < end; bytes += sizeof(block))
		if (!write_all(fd, block, sizeof(block)))
			die("cannot send: %m");
	shutdown(fd, SHUT_WR);
	return bytes;
}

static size_t receive_all(int fd)
{
	size_t bytes = 0;

	for (ssize_t count; (count = read(fd, block, sizeof(block))) != 0; bytes += (size_t)count)
		if (count < 0)
			die("cannot receive: %m");
	return bytes;
}

static void serve(int listener)
{
	for (int fd; (fd = accept(listener, NULL, NULL)) >= 0; close(fd))
		if (read(fd, block, 1) == 1 && block[0] == 'd')
			send_for_a_while(fd);
		else
			receive_all(fd);
}

int main(int argc, char **argv)
{
	long long start;
	size_t bytes = 0;
	int fd;

	program_name = "traffic";
	if (argc == 3)
		serve(open_socket(NULL, argv[2]));
	if (argc != 4)
		die("usage: traffic serve PORT | traffic up|down HOST PORT");
	fd = open_socket(argv[2], argv[3]);
	start = loop_now();
	write_all(fd, argv[1], 1);
	if (strcmp(argv[1], "up") == 0)
		bytes = send_for_a_while(fd);
	bytes += receive_all(fd);
	printf("%.1f\n", (double)bytes * 8 / 1e6 / (double)(loop_now() - start));
	return 0;
}
