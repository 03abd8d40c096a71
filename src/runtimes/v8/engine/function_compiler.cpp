#include "v8/engine/function_compiler.h"

#include "common/patch.h"

namespace jitscope::v8 {

bool wrap_function_compiler(FunctionCompiler replacement, FunctionCompiler& original) {
  static FunctionCompiler latest = nullptr;
  FunctionCompiler function = nullptr;
  bind(function, {"_ZN2v814ScriptCompiler15CompileFunctionENS_5LocalINS_7ContextEEEPNS0_6SourceEmPNS1_INS_"
                  "6StringEEEmPNS1_INS_6ObjectEEENS0_14CompileOptionsENS0_13NoCacheReasonE"});
  original = latest;
  const bool is_patched = latest == nullptr ? runtimes::Patch::wrap(function, replacement, original)
                                            : runtimes::Patch().apply(function, replacement);
  if (is_patched) latest = replacement;
  return is_patched;
}

}  // namespace jitscope::v8
