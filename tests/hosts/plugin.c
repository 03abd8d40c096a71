/* Linked to the shared library, and loaded by a host that has the static one. */
#include <jitscope/jitscope.h>
#include <string.h>

int run_plugin(void) {
  jitscope_function function;
  uint32_t id = 0;
  const jitscope_status status = jitscope_attach("plugin", "1");
  memset(&function, 0, sizeof function);
  function.name.data = "in plugin";
  function.name.size = strlen(function.name.data);
  jitscope_function_id(&function, &id);
  jitscope_enter_inline(id);
  jitscope_leave_inline(id);
  return status;
}
