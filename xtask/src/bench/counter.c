/* A plugin for qemu that counts executed instructions, and writes the total to the file that its
   argument `out=PATH` names. Debian ships no header for plugins, so version 1 of the interface is
   declared here. The count is exact for a program of one thread. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef uint64_t Plugin;
struct Block;
enum Operation { ADD };

void qemu_plugin_register_vcpu_tb_trans_cb(Plugin, void (*)(Plugin, struct Block *));
void qemu_plugin_register_vcpu_tb_exec_inline(struct Block *, enum Operation, void *, uint64_t);
void qemu_plugin_register_atexit_cb(Plugin, void (*)(Plugin, void *), void *);
size_t qemu_plugin_tb_n_insns(const struct Block *);

int qemu_plugin_version = 1;

static uint64_t executed;

static void translated(Plugin plugin, struct Block *block) {
  qemu_plugin_register_vcpu_tb_exec_inline(block, ADD, &executed, qemu_plugin_tb_n_insns(block));
}

static void finished(Plugin plugin, void *out) {
  fprintf(out, "%llu", (unsigned long long)executed);
  fclose(out);
}

int qemu_plugin_install(Plugin plugin, const void *info, int count, char **arguments) {
  FILE *out = count == 1 && !strncmp(arguments[0], "out=", 4) ? fopen(arguments[0] + 4, "w") : 0;
  if (!out) return 1;
  qemu_plugin_register_vcpu_tb_trans_cb(plugin, translated);
  qemu_plugin_register_atexit_cb(plugin, finished, out);
  return 0;
}
