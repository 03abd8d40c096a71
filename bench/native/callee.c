/* One function, without and with room for an entry site. */
#include <stdint.h>

__attribute__((aligned(64))) uint64_t callee(uint64_t value) { return value * 3 + 1; }

__attribute__((aligned(64), patchable_function_entry(8))) uint64_t callee_with_site(uint64_t value) {
  return value * 3 + 1;
}
