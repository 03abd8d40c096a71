// Births and deaths as lines of text, in order. docs/exact-lifetimes.md has the format.

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "analysis/model/text.h"
#include "interop/output/exporters.h"

namespace jitscope::interop {
namespace {

using namespace analysis;

class TraceText {
 public:
  TraceText(const Profile& profile, const std::function<void(std::string_view)>& write)
      : profile_(profile), write_(write) {
    line("jitscope-heap-trace 1");
  }

  void add(const TraceSummary& trace, std::span<const Life> lives) {
    line("P {} {}", profile_.processes[trace.process].identity.pid, trace.error_bound);
    std::vector<const Life*> dead;
    for (const Life& life : lives) {
      if (!life.is_alive) dead.push_back(&life);
    }
    std::stable_sort(dead.begin(), dead.end(),
                     [](const Life* a, const Life* b) { return a->last.clock < b->last.clock; });
    auto next = dead.begin();
    const auto write_deaths_before = [&](uint64_t clock) {
      for (; next != dead.end() && (*next)->last.clock < clock; ++next) {
        const uint32_t site = site_of((*next)->last.stack);
        line("D {} {} {}", (*next)->born.clock, (*next)->last.clock, site);
      }
    };
    for (const Life& life : lives) {
      write_deaths_before(life.born.clock);
      const uint32_t type = type_of(life.type);
      const uint32_t site = site_of(life.born.stack);
      line("A {} {} {} {} {}", life.born.clock, life.size, type, site,
           profile_.threads[life.born.thread].tid);
    }
    write_deaths_before(UINT64_MAX);
  }

  void flush() {
    write_({text_.data(), text_.size()});
    text_.clear();
  }

 private:
  template <class... Values>
  void line(fmt::format_string<Values...> pattern, Values&&... values) {
    constexpr size_t kPieceSize = size_t{1} << 20;
    fmt::format_to(std::back_inserter(text_), pattern, std::forward<Values>(values)...);
    text_.push_back('\n');
    if (text_.size() > kPieceSize) flush();
  }

  uint32_t type_of(uint32_t type) {
    const auto [entry, is_new] = types_.try_emplace(type, types_.size() + 1);
    if (is_new) line("T {} {}", entry->second, printable(profile_.types[type].name));
    return entry->second;
  }

  uint32_t site_of(StackId stack) {
    const Frame& frame = profile_.frames[profile_.stacks[stack].frame];
    const auto [entry, is_new] =
        sites_.try_emplace(uint64_t{frame.function} << 32 | frame.line, sites_.size() + 1);
    if (is_new)
      line("S {} {} {}", entry->second, frame.line, printable(profile_.functions[frame.function].name));
    return entry->second;
  }

  const Profile& profile_;
  const std::function<void(std::string_view)>& write_;
  fmt::memory_buffer text_;
  std::unordered_map<uint32_t, uint32_t> types_;
  std::unordered_map<uint64_t, uint32_t> sites_;
};

}  // namespace

void export_heap_trace(const Profile& profile, std::span<const Life> lives,
                       const std::function<void(std::string_view)>& write) {
  TraceText text(profile, write);
  for (const TraceSummary& trace : profile.traces) {
    const auto process_of = [&](const Life& life) { return profile.threads[life.born.thread].process; };
    const auto first = std::partition_point(
        lives.begin(), lives.end(), [&](const Life& life) { return process_of(life) < trace.process; });
    const auto end = std::partition_point(
        first, lives.end(), [&](const Life& life) { return process_of(life) == trace.process; });
    if (first != end) text.add(trace, {first, end});
  }
  text.flush();
}

}  // namespace jitscope::interop
