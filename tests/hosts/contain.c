/* contain ROOT UID COMMAND...: makes ROOT a read-only root with a /proc and a /tmp of its own, and runs the
 * command there. Run it in new mount and pid namespaces. UID 0 keeps the user. */

#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  const uid_t user = strtoul(argv[2], NULL, 10);
  const struct mount_attr read_only = {.attr_set = MOUNT_ATTR_RDONLY};
  if (mount(argv[1], argv[1], NULL, MS_BIND, NULL) == 0 && chdir(argv[1]) == 0 &&
      mount("proc", "proc", "proc", 0, NULL) == 0 && mount("tmpfs", "tmp", "tmpfs", 0, NULL) == 0 &&
      mount_setattr(AT_FDCWD, ".", 0, (struct mount_attr*)&read_only, sizeof read_only) == 0 &&
      syscall(SYS_pivot_root, ".", ".") == 0 && umount2(".", MNT_DETACH) == 0 && chdir("/") == 0 &&
      (user == 0 || (setgroups(0, NULL) == 0 && setgid(user) == 0 && setuid(user) == 0))) {
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* A change of user clears unshare's. */
    execv(argv[3], argv + 3);
  }
  perror("contain");
  return 1;
}
