#include "v8/code/maglev_positions.h"

#include <algorithm>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "common/guard.h"
#include "common/patch.h"
#include "v8/engine/engine.h"
#include "v8/engine/hidden_symbols.h"
#include "v8/engine/machine_code.h"

namespace jitscope::v8 {
namespace {

using runtimes::Patch;
using Table = std::vector<NodePosition>;

// In V8 13.6's MaglevGraphBuilder and Assembler.
constexpr uint32_t kBuilderPosition = 0x290;
constexpr uint32_t kAssemblerStart = 0x10;
constexpr uint32_t kAssemblerNext = 0x20;

// One thread builds a function's graph and then emits it.
struct Compilation {
  std::vector<std::pair<uint64_t, uint64_t>> nodes;  // With their positions; sorted once emitting begins.
  bool is_building = false;
  std::shared_ptr<Table> table;
};

// By the address of V8's record of the compilation. One that V8 abandons stays until that address is reused.
struct Unfinished {
  std::mutex mutex;
  std::unordered_map<uint64_t, std::shared_ptr<Table>> tables;
};

Unfinished& unfinished() {
  static Unfinished& all = *new Unfinished;  // Workers can outlive static destructors.
  return all;
}

thread_local Compilation compilation;
thread_local Table finished;

uint64_t word_at(uint64_t address) { return *reinterpret_cast<const uint64_t*>(address); }

void on_compile(const Patch::Arguments& arguments) {
  compilation.nodes.clear();
  compilation.table.reset();
  compilation.is_building = false;
  runtimes::guard([&] {
    const std::lock_guard lock(unfinished().mutex);
    compilation.table = unfinished().tables[arguments.registers[1]] = std::make_shared<Table>();
    compilation.is_building = true;
  });
}

void on_add_node(const Patch::Arguments& arguments) {
  if (!compilation.is_building) return;
  const uint64_t builder = arguments.registers[0];
  runtimes::guard(
      [&] { compilation.nodes.emplace_back(arguments.registers[1], word_at(builder + kBuilderPosition)); });
}

// Moves and branches are not added like other nodes. They count with the code before them.
void on_emit(const Patch::Arguments& arguments) {
  if (compilation.table == nullptr) return;
  auto& nodes = compilation.nodes;
  if (std::exchange(compilation.is_building, false)) std::sort(nodes.begin(), nodes.end());
  Table& table = *compilation.table;
  const uint64_t node = arguments.registers[0];
  const uint64_t assembler = arguments.registers[1];
  const auto found = std::lower_bound(nodes.begin(), nodes.end(), std::pair(node, uint64_t{0}));
  const bool is_known = found != nodes.end() && found->first == node;
  const uint64_t position = is_known ? found->second : table.empty() ? 0 : table.back().position;
  const auto offset =
      static_cast<uint32_t>(word_at(assembler + kAssemblerNext) - word_at(assembler + kAssemblerStart));
  runtimes::guard([&] { table.push_back({offset, position}); });
}

void on_finish(const Patch::Arguments& arguments) {
  const std::lock_guard lock(unfinished().mutex);
  const auto entry = unfinished().tables.extract(arguments.registers[1]);
  finished = entry.empty() || entry.mapped() == nullptr ? Table() : std::move(*entry.mapped());
}

// Where it adds a node, V8 can note the position for its own tracing, and so loads it from the builder.
bool loads_position(MachineCode add_node) { return loads_field(add_node, kBuilderPosition); }

}  // namespace

bool listen_to_maglev() {
  if (engine().major != 13 || engine().minor != 6) return false;
  const MaglevFunctions& maglev = hidden_symbols().maglev;
  // Nothing is noted until the last of these is in place.
  return loads_position(maglev.add_node) && Patch::listen(maglev.finish.data(), on_finish) &&
         Patch::listen(maglev.add_node.data(), on_add_node) &&
         Patch::listen_to_calls(maglev.dispatchers, maglev.emitters, on_emit) &&
         Patch::listen(maglev.compile.data(), on_compile);
}

std::vector<NodePosition> take_maglev_positions() { return std::exchange(finished, {}); }

}  // namespace jitscope::v8
