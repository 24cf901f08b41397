// Includes every header that glibc fortifies with overloads. An argument overflows a member.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <mqueue.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <syslog.h>
#include <unistd.h>
#include <wchar.h>

int main(int count, char **arguments) {
  struct { char name[8], secret[56]; } user;
  strcpy(user.name, count > 1 ? arguments[1] : "short");

  int (*print)(char *, size_t, const char *, ...) = snprintf;
  print(user.secret, sizeof user.secret, "%s", user.name);
  char *text;
  wchar_t wide[8];
  struct pollfd input = {open("/dev/null", O_RDONLY), POLLIN};
  int output = open("written", O_WRONLY | O_CREAT, 0600);
  if (asprintf(&text, "%s!", user.secret) != 6 || mbstowcs(wide, text, 8) != 6) return 1;
  if (poll(&input, 1, 0) != 1 || dprintf(output, "%ls", wide) != 6) return 2;
#ifdef WRONG
  open("written", O_CREAT);
  read(input.fd, user.name, 100);
  printf(text);
#endif
}
