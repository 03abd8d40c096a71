#include "cli/page/scope.h"

#include <fmt/format.h>

#include "cli/common/terminal.h"
#include "cli/diff/subject.h"

namespace jitscope::cli {
namespace {

// The first file of each series, and each file that is in none.
std::vector<std::string> names_of_runs(const Inputs& inputs) {
  std::vector<std::string> names;
  std::set<uint64_t> series;
  for (const analysis::InputFile& file : inputs) {
    const format::Checkpoint& place = file.place_in_series();
    if (place.part == 0 || series.insert(place.series).second) names.push_back(file.name());
  }
  return names;
}

std::string sum_text(std::span<const std::string> names) {
  constexpr size_t kListed = 3;
  const std::string first = fmt::format("{}", fmt::join(names.first(std::min(names.size(), kListed)), " + "));
  return names.size() > kListed ? fmt::format("{} + {} more", first, names.size() - kListed) : first;
}

}  // namespace

std::string title_of(std::span<const DiffSide> runs, const analysis::Profile& shown, size_t old_runs) {
  if (runs.size() > 1 && !runs.back().inputs.empty()) {
    const bool are_snapshots = runs[0].inputs[0].kind() == analysis::InputFile::Kind::heap_snapshot;
    return are_snapshots ? runs[0].report.name() + " to " + runs.back().report.name()
                         : sides_text(runs, old_runs);
  }
  const std::vector<std::string> names = names_of_runs(runs[0].inputs);
  return names.size() > 1 ? sum_text(names) : short_command_text(shown.session.command);
}

std::optional<std::string> separate_runs_warning(const Inputs& inputs) {
  const std::vector<std::string> names = names_of_runs(inputs);
  if (names.size() < 2) return std::nullopt;
  return fmt::format(
      "every figure is the sum of {} separate runs ({}); to compare runs, use `jitscope diff OLD NEW -o "
      "page.html`",
      names.size(), sum_text(names));
}

std::string filter_text(const analysis::Selection& selection) {
  std::vector<std::string> words;
  const auto add = [&](const char* option, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {option, value});
  };
  const auto seconds = [](Nanos time) { return fmt::format("{}", static_cast<double>(time) / kSecond); };
  add("--pid", selection.pid ? std::to_string(*selection.pid) : "");
  add("--thread", selection.thread);
  add("--from", selection.from != 0 ? seconds(selection.from) : "");
  add("--to", selection.to != UINT64_MAX ? seconds(selection.to) : "");
  add("--focus", selection.focus);
  add("--ignore", selection.ignore);
  return command_text(words);
}

}  // namespace jitscope::cli
