#include "dotnet/code/native_code.h"

#include <dlfcn.h>
#include <sys/prctl.h>

#include <array>
#include <jitscope/jitscope.hpp>

#include "common/symbol_rules.h"
#include "dotnet/clr/runtime.h"
#include "dotnet/code/frame_rules.h"

namespace jitscope::dotnet {
namespace {

constexpr const char* kCompilerName = "[.NET JIT]";
constexpr const char* kCollectorName = "[.NET GC]";

void name_binary(const void* address, const char* name) {
  const jitscope_binary binary{
      .struct_size = sizeof binary, .address = reinterpret_cast<uint64_t>(address), .name = name};
  jitscope_binary_added(&binary);
}

// Every method has frame rules, so generated code without them is a stub. Those make no frame.
void on_frame(jitscope_frame* frame) {
  dl_find_object object;
  if (_dl_find_object(reinterpret_cast<void*>(frame->pc), &object) == 0) return;
  if (frame->registers == nullptr) return step_out_of_first_instruction(*frame);
  const jitscope_named_frame named{.struct_size = sizeof named,
                                   .kind = JITSCOPE_CODE_STUB,
                                   .tier = text("stub"),
                                   .function = {text("[.NET stub]")}};
  frame->add_frame(frame, &named);
  frame->frameless = 1;
}

// Only their names tell the collector's own threads from the rest of the runtime.
void on_stack(jitscope_stack* stack) {
  std::array<char, 16> thread{};
  if (stack->is_own_thread == 0 || !runtime->contains(stack->pc) || prctl(PR_GET_NAME, thread.data()) != 0)
    return;
  if (const std::string_view name = thread.data(); name != ".NET BGC" && name != ".NET Server GC") return;
  const jitscope_named_frame named{.struct_size = sizeof named,
                                   .stack_address = stack->sp,
                                   .kind = JITSCOPE_CODE_STUB,
                                   .tier = text("gc"),
                                   .function = {text(kCollectorName)}};
  stack->add_frame(stack, &named);
}

}  // namespace

void describe_native_code() {
  name_binary(reinterpret_cast<void*>(runtime->start), "[.NET runtime]");
  // The runtime loads its compiler from its own folder, soon after it starts.
  const std::string compiler = runtime->folder + "libclrjit.so";
  if (void* library = dlopen(compiler.c_str(), RTLD_LAZY))
    name_binary(dlsym(library, "getJit"), kCompilerName);
  runtimes::classify(JITSCOPE_ACTIVITY_COMPILE, "", {kCompilerName, "CILJit::compileMethod"});
  runtimes::classify(JITSCOPE_ACTIVITY_GC, "", {kCollectorName});
  runtimes::classify(JITSCOPE_ACTIVITY_PROFILER, "jitscope::dotnet::",
                     {"(anonymous namespace)::on_", "(anonymous namespace)::take_snapshot"});
  jitscope_set_frame_hook(on_frame);
  jitscope_set_stack_hook(on_stack);
}

}  // namespace jitscope::dotnet
