#include "cli/page/names.h"

#include "cli/common/terminal.h"
#include "cli/page/source_excerpt.h"
#include "interop/collapsed/flame_svg.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

template <class Value, class Map>
std::vector<Value> values_of(const Interner<Value, Map>& interner) {
  std::vector<Value> values;
  values.reserve(interner.size());
  for (uint32_t id = 0; id < interner.size(); ++id) values.push_back(interner[id]);
  return values;
}

}  // namespace

PageNames::PageNames(const Profile& profile)
    : profile_(profile), attribution_(profile), numbers_(profile.stacks.size()) {
  files_.intern("");
}

// A parent's number is smaller than its children's.
uint32_t PageNames::stack(StackId id) {
  if (numbers_[id] != 0) return numbers_[id];
  std::vector<StackId> missing;
  for (StackId outer = id; outer != kEmptyStack && numbers_[outer] == 0;
       outer = profile_.stacks[outer].parent)
    missing.push_back(outer);
  for (; !missing.empty(); missing.pop_back()) {
    numbers_[missing.back()] = static_cast<uint32_t>(stacks_.size());
    stacks_.push_back(missing.back());
  }
  return numbers_[id];
}

uint32_t PageNames::line(FrameId id) const {
  const Frame& frame = profile_.frames[id];
  return profile_.texts[frame.file] == profile_.functions[frame.function].file ? frame.line : 0;
}

void PageNames::write(PageWriter& json, bool with_source) {
  const auto frame = [&](StackId id) -> const Frame& { return profile_.frames[profile_.stacks[id].frame]; };
  const auto column = [&](const char* key, auto value_of) {
    json.column(key, stacks_, [&](StackId id) { return id != kEmptyStack ? value_of(id) : 0U; });
  };
  json.object("stacks", [&] {
    column("up", [&](StackId id) { return numbers_[id] - numbers_[profile_.stacks[id].parent]; });
    column("fn", [&](StackId id) { return function(frame(id).function); });
    column("line", [&](StackId id) { return line(profile_.stacks[id].frame); });
    column("tier", [&](StackId id) { return tier(attribution_.tier_of(id)); });
    column("owned", [&](StackId id) {
      return attribution_.owner_of(Sample{0, 0, id, 0, Activity::running}) ? 1U : 0U;
    });
    column("rule", [&](StackId id) {
      return attribution_.advising_rule(id) ? *attribution_.advising_rule(id) + 1 : 0;
    });
  });
  json.objects("functions", values_of(functions_), [&](FunctionId id) {
    const Function& function = profile_.functions[id];
    json.field("name", function.name);
    json.field("file", files_.intern(function.file));
    json.field("line", function.line);
    json.field("managed", function.kind == FunctionKind::managed);
  });
  json.objects("tiers", values_of(tiers_), [&](std::string_view name) {
    json.field("name", name);
    json.field("hue", interop::hue_of_tier(name));
  });

  std::vector<std::set<uint32_t>> lines(files_.size());
  const auto show = [&](FrameId id) {
    const Frame& own = profile_.frames[id];
    const Function& function = profile_.functions[own.function];
    if (with_source && profile_.texts[own.file] == function.file)
      lines[files_.intern(function.file)].insert({function.line, own.line});
  };
  for (const StackId id : std::span(stacks_).subspan(1)) show(profile_.stacks[id].frame);
  for (const FrameId id : other_frames_) show(id);
  size_t next = 0;
  json.objects("files", values_of(files_), [&](std::string_view path) {
    json.field("path", place_text(path, 0));
    write_excerpt(json, std::string(path), lines[next++], profile_.session.unix_time);
  });
}

}  // namespace jitscope::cli
