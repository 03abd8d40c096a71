#include "dart/code/compiler_layout.h"

#include "arch/dart/code_pattern.h"

namespace jitscope::dart {

std::optional<CompilerLayout> find_compiler_layout(const VmSymbols& symbols) {
  constexpr std::string_view kSlowPaths = "dart::FlowGraphCompiler::GenerateDeferredCode";
  CompilerLayout found{};
  // mov rdi, [r12 + 8], which is a slow path's instruction; mov [rbx + CURRENT_INSTRUCTION], rdi
  if (!find_operand(symbols, kSlowPaths, "49 8b 7c 24 08 48 89 bb ## ## ## ##", found.current_instruction) ||
      // call [rax + TOKEN_METHOD]; mov r14d, eax; mov rax, [r13]; mov rdi, r13; call [rax + ID_METHOD]
      !find_operand(symbols, kSlowPaths, "ff 50 ## 41 89 c6 49 8b 45 00 4c 89 ef ff 90",
                    found.token_method) ||
      !find_operand(symbols, kSlowPaths, "41 89 c6 49 8b 45 00 4c 89 ef ff 90 ## ## ## ##",
                    found.id_method) ||
      // mov r14, [rcx + CONSUMER]; mov rax, [r14]
      !find_operand(symbols, "dart::FlowGraph::InsertConversion", "4c 8b 71 ## 49 8b 06", found.consumer) ||
      // mov rax, [rax + ELEMENTS]; mov r14, [rax + 8 * r14]
      !find_operand(symbols, "dart::CodeSourceMapBuilder::StartInliningInterval", "48 8b 40 ## 4e 8b 34 f0",
                    found.elements))
    return std::nullopt;
  found.producer = found.consumer - 3 * sizeof(void*);  // The links of the list of uses lie between.
  found.length = found.elements - 2 * sizeof(void*);    // The capacity lies between.
  return found;
}

}  // namespace jitscope::dart
