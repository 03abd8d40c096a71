#include "dart/code/compilation.h"

#include <jitscope/jitscope.h>

#include <array>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "common/guard.h"
#include "dart/code/compiler_layout.h"
#include "dart/engine/isolates.h"
#include "dart/engine/objects.h"

namespace jitscope::dart {
namespace {

using runtimes::Patch;

// One of the compiler's intermediate instructions. Its address is not used again within a compilation.
struct IrInstruction;

// The VM's InstructionSource. Each part is negative if it is not known.
struct Source {
  int32_t token = -1;
  intptr_t inlining_id = -1;  // Of an inlined call, or 0 for the function that is compiled.
};

struct EmittedRange {
  uint32_t end;
  Source source;
};

struct Compilation {
  std::unordered_map<const IrInstruction*, Source> origins;
  std::optional<Source> origin;  // Of the instructions that are being added.
  const void* emitter = nullptr;
  std::vector<EmittedRange> ranges;
  // By inlining id. The tokens are of the calls, and start at id 1.
  std::span<const intptr_t> callers;
  std::span<const int32_t> call_tokens;
  std::span<const ObjectHandle* const> functions;
};

CompilerLayout compiler_layout;
bool is_following = false;
thread_local Compilation* compilation = nullptr;

struct {
  Object (*compile)(void* helper);
  void (*specialize_instance_call)(void* specializer, const IrInstruction* call);
  void (*specialize_static_call)(void* specializer, const IrInstruction* call);
  void (*convert)(void* graph, int from, int to, const void* use, bool is_for_deopt);
} unfollowed;

// An instruction gets its id only when its function is inlined, so an origin from before that has none.
Source source_of(const IrInstruction* instruction) {
  const auto ask = [&]<class Result>(Result& result, uint32_t method) {
    result = member<Result (*)(const IrInstruction*)>(member<void*>(instruction, 0), method)(instruction);
  };
  Source source;
  ask(source.token, compiler_layout.token_method);
  ask(source.inlining_id, compiler_layout.id_method);
  if (source.token >= 0 && source.inlining_id >= 0) return source;
  const auto origin = compilation->origins.find(instruction);
  if (origin == compilation->origins.end()) return source;
  if (source.token < 0) source.token = origin->second.token;
  if (origin->second.inlining_id >= 0) source.inlining_id = origin->second.inlining_id;
  return source;
}

template <class Pointer = const IrInstruction*>
Pointer argument(const Patch::Arguments& arguments, size_t index) {
  return reinterpret_cast<Pointer>(arguments.registers[index]);
}

// Without memory for a note, the others cannot be trusted, and the code gets the VM's map.
template <class Note>
void note(Note body) {
  if (compilation == nullptr) return;
  try {
    body();
  } catch (const std::bad_alloc&) {
    compilation = nullptr;
  }
}

// The VM catches its own errors inside, so this always returns.
Object compile(void* helper) {
  Compilation own;
  const bool is_noted = is_following && sdk_part_of_thread() == nullptr && jitscope_is_recording() != 0;
  Compilation* outer = std::exchange(compilation, is_noted ? &own : nullptr);
  const Object code = unfollowed.compile(helper);
  compilation = outer;
  return code;
}

// ---- The origins of instructions ----

template <class Find, class Run>
void with_origin(Find find, Run run) {
  if (compilation != nullptr) compilation->origin = find();
  run();
  if (compilation != nullptr) compilation->origin.reset();
}

void specialize_instance_call(void* specializer, const IrInstruction* call) {
  with_origin([&] { return source_of(call); },
              [&] { unfollowed.specialize_instance_call(specializer, call); });
}

void specialize_static_call(void* specializer, const IrInstruction* call) {
  with_origin([&] { return source_of(call); }, [&] { unfollowed.specialize_static_call(specializer, call); });
}

// A value is boxed or unboxed for its consumer. Where that is only a merge of paths, it is for the producer.
void convert(void* graph, int from, int to, const void* use, bool is_for_deopt) {
  const auto find = [&] {
    const Source consumer = source_of(member<const IrInstruction*>(use, compiler_layout.consumer));
    return consumer.token >= 0 ? consumer
                               : source_of(member<const IrInstruction*>(use, compiler_layout.producer));
  };
  with_origin(find, [&] { unfollowed.convert(graph, from, to, use, is_for_deopt); });
}

template <size_t kAdded>
void on_added(const Patch::Arguments& arguments) {
  note([&] {
    if (compilation->origin)
      compilation->origins.try_emplace(argument(arguments, kAdded), *compilation->origin);
  });
}

// The replacement may be older, and then keeps its own origin.
template <size_t kReplaced>
void on_replaced(const Patch::Arguments& arguments) {
  note([&] {
    const Source source = source_of(argument(arguments, kReplaced));
    if (source.token >= 0) compilation->origins.try_emplace(argument(arguments, kReplaced + 1), source);
  });
}

// ---- Machine code ----

template <class Element>
void read_array(std::span<const Element>& elements, const void* array) {
  elements = {member<const Element*>(array, compiler_layout.elements),
              member<size_t>(array, compiler_layout.length)};
}

// By now the compiler has inlined all that it will.
void on_new_map(const Patch::Arguments& arguments) {
  note([&] {
    compilation->emitter = nullptr;
    compilation->ranges.clear();
    read_array(compilation->callers, argument<const void*>(arguments, 3));
    read_array(compilation->call_tokens, argument<const void*>(arguments, 4));
    read_array(compilation->functions, argument<const void*>(arguments, 5));
  });
}

void on_emitter(const Patch::Arguments& arguments) {
  note([&] { compilation->emitter = argument<const void*>(arguments, 0); });
}

void on_range_end(const Patch::Arguments& arguments) {
  note([&] {
    if (compilation->origins.empty() && compilation->functions.size() <= 1) return;
    const auto* instruction =
        compilation->emitter != nullptr
            ? member<const IrInstruction*>(compilation->emitter, compiler_layout.current_instruction)
            : nullptr;
    compilation->ranges.push_back(
        {static_cast<uint32_t>(arguments.registers[1]),
         instruction != nullptr ? source_of(instruction) : *argument<const Source*>(arguments, 2)});
  });
}

// Numbers the inlined calls that have code, and their functions.
class CallNumbers {
 public:
  explicit CallNumbers(NotedSource& noted) : noted_(noted), numbers_(compilation->callers.size()) {}

  uint32_t of(size_t id) {
    if (id == 0 || numbers_[id] != 0) return numbers_[id];
    const uint32_t caller = of(compilation->callers[id]);
    const ObjectHandle* callee = compilation->functions[id];
    const auto [function, is_new] = functions_.try_emplace(callee->object, noted_.functions.size());
    if (is_new) noted_.functions.push_back(callee);
    noted_.map.calls.push_back({function->second, caller, compilation->call_tokens[id - 1]});
    return numbers_[id] = noted_.map.calls.size();
  }

 private:
  NotedSource& noted_;
  std::vector<uint32_t> numbers_;
  std::unordered_map<Object, uint32_t> functions_;
};

}  // namespace

bool follow_compiler(const VmSymbols& symbols) {
  const std::optional<CompilerLayout> layout = find_compiler_layout(symbols);
  if (!layout) return false;
  compiler_layout = *layout;
  const auto code_of = [&](const std::string& name) {
    const VmSymbols::Code code = symbols.only("dart::" + name);
    return std::span(const_cast<uint8_t*>(code.data()), code.size());
  };
  // The function that ends a range starts with a branch, so its callers are patched.
  const std::array emitters = {code_of("FlowGraphCompiler::VisitBlocks"),
                               code_of("FlowGraphCompiler::GenerateDeferredCode"),
                               code_of("FlowGraphCompiler::EndCodeSourceRange")};
  const std::array end_range = {code_of("CodeSourceMapBuilder::EndCodeSourceRange")};
  is_following = !end_range[0].empty() && Patch::listen_to_calls(emitters, end_range, on_range_end) &&
                 listen(symbols, "dart::FlowGraphCompiler::VisitBlocks", on_emitter) &&
                 listen(symbols, "dart::CodeSourceMapBuilder::CodeSourceMapBuilder", on_new_map) &&
                 listen(symbols, "dart::Instruction::InsertAfter", on_added<0>) &&
                 listen(symbols, "dart::Instruction::AppendInstruction", on_added<1>) &&
                 listen(symbols, "dart::Definition::ReplaceWithResult", on_replaced<0>) &&
                 listen(symbols, "dart::FlowGraph::ReplaceCurrentInstruction", on_replaced<2>) &&
                 wrap(symbols, "dart::JitCallSpecializer::VisitInstanceCall", specialize_instance_call,
                      unfollowed.specialize_instance_call) &&
                 wrap(symbols, "dart::CallSpecializer::VisitStaticCall", specialize_static_call,
                      unfollowed.specialize_static_call) &&
                 wrap(symbols, "dart::FlowGraph::InsertConversion", convert, unfollowed.convert) &&
                 wrap(symbols, "dart::CompileParsedFunctionHelper::Compile", compile, unfollowed.compile);
  return is_following;
}

// A move puts the operands of the next instruction in place. Other code that the compiler adds without an
// origin has no line, and counts for the function of the next instruction.
NotedSource take_noted_source() {
  NotedSource noted;
  if (compilation == nullptr || compilation->ranges.empty()) return noted;
  std::vector<EmittedRange> ranges = std::exchange(compilation->ranges, {});
  const auto id_count = static_cast<intptr_t>(compilation->callers.size());
  Source next{.inlining_id = 0};
  for (auto& range : std::views::reverse(ranges)) {
    Source& source = range.source;
    if (source.token == kMoveToken || source.token == kArgumentToken) source = next;
    if (source.inlining_id < 0 || source.inlining_id >= id_count) source = {-1, next.inlining_id};
    next = source;
  }
  CallNumbers numbers(noted);
  uint32_t start = 0;
  for (const auto& [end, source] : ranges) {
    if (end <= start) continue;
    noted.map.ranges.push_back({std::exchange(start, end), numbers.of(source.inlining_id), source.token});
  }
  noted.map.ranges.push_back({start, 0, -1});
  return noted;
}

}  // namespace jitscope::dart
