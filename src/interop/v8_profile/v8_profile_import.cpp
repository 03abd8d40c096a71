// V8's .cpuprofile and .heapprofile. Both are a tree of call frames: nested below `head`, or in newer CPU
// profiles a list of `nodes`.

#include <fmt/core.h>
#include <rapidjson/document.h>
#include <rapidjson/error/en.h>

#include <cmath>
#include <map>

#include "analysis/cpu/hot_spots.h"
#include "base/error.h"
#include "interop/input/importers.h"
#include "interop/v8_profile/sample_lists.h"
#include "symbols/source_map_file.h"

namespace jitscope::interop {
namespace {

using namespace analysis;
using rapidjson::Value;

constexpr double kMaxNumber = 9e15;

// The parser refuses the half of a pair that a name in JavaScript may have.
void replace_lone_surrogates(std::string& text) {
  const auto half_at = [&](size_t at) {
    const bool is_surrogate = at + 6 <= text.size() && text.compare(at, 2, "\\u") == 0 &&
                              (text[at + 2] | 0x20) == 'd' && text[at + 3] >= '8';
    return !is_surrogate ? 0 : (text[at + 3] | 0x20) < 'c' ? 1 : 2;
  };
  for (size_t at = 0; (at = text.find('\\', at)) != std::string::npos; at += 2) {
    if (half_at(at) == 1 && half_at(at + 6) == 2) {
      at += 6;
    } else if (half_at(at) != 0) {
      text.replace(at + 2, 4, "fffd");
    }
  }
}

// Null if there is none.
const Value& member(const Value& object, const char* key) {
  static const Value none;
  if (!object.IsObject()) return none;
  const auto found = object.FindMember(key);
  return found != object.MemberEnd() ? found->value : none;
}

std::string text_of(const Value& value) {
  return value.IsString() ? std::string(value.GetString(), value.GetStringLength()) : "";
}

class V8Reader {
 public:
  V8Reader(const Import& import, const Value& root, bool is_heap)
      : import_(import),
        root_(root),
        profile_(start_import(import, is_heap ? "heapprofile" : "cpuprofile")) {}

  Profile read_heap() {
    profile_.measure = {"space", std::string(Measure::kBytes)};
    choose_index(import_, {&profile_.measure.name, 1});
    read_tree();
    uint64_t least = UINT64_MAX;
    for (const Node& node : nodes_) {
      const uint64_t size = amount(member(*node.json, "selfSize"), "selfSize");
      if (size == 0) continue;
      profile_.samples.push_back(Sample{0, size, leaf_of(node), 0, Activity::running});
      if (import_.options.wants_allocations) add_allocated(profile_, profile_.samples.back(), 0, "");
      least = std::min(least, size);
    }
    finish_import(import_, profile_);
    const size_t samples = sample_list("samples").size();
    profile_.measure.quantum = samples > 0
                                   ? static_cast<double>(total_time(profile_)) / static_cast<double>(samples)
                                   : static_cast<double>(least);
    return std::move(profile_);
  }

  Profile read_cpu() {
    read_tree();
    SampleList ids = sample_list("samples");
    profile_.samples.reserve(ids.size());
    for (size_t i = 0; i < ids.size(); ++i)
      add_sample(nodes_[index_of(Value(take(ids, "the id of a node")))], 1);
    if (ids.size() == 0) {
      profile_.measure.quantum = 1;
      for (Node& node : nodes_) add_hits(node);
    }
    read_times(ids.size());

    std::vector<std::string> names = {"samples"};
    if (profile_.has_times) names.emplace_back("wall");
    const size_t index = choose_index(import_, names, import_.options.prefers_time ? names.size() - 1 : 0);
    profile_.measure.name = names[index];
    profile_.measure.unit = index == 0 ? Measure::kCount : Measure::kTime;
    profile_.session.wall = true;
    if (index != 0) weigh_by_time();
    finish_import(import_, profile_);
    return std::move(profile_);
  }

 private:
  struct Node {
    const Value* json;
    StackId stack = kEmptyStack;
    std::vector<std::pair<uint32_t, uint64_t>>
        ticks;  // For each line, the samples that are yet to be placed.
  };

  [[noreturn]] void fail(std::string_view cause) const {
    throw Error(fmt::format("{} is a damaged .{}: {}", import_.name, profile_.imported_from, cause));
  }

  double number(const Value& value, const char* what) const {
    if (value.IsNull()) return 0;
    if (!value.IsNumber() || std::abs(value.GetDouble()) > kMaxNumber)
      fail(fmt::format("{} is not a number, or too large", what));
    return value.GetDouble();
  }

  uint64_t amount(const Value& value, const char* what) const {
    if (number(value, what) < 0) fail(fmt::format("{} is negative", what));
    return std::llround(number(value, what));
  }

  std::span<const Value> list(const Value& object, const char* key) const {
    const Value& value = member(object, key);
    if (!value.IsNull() && !value.IsArray()) fail(fmt::format("{} is not a list", key));
    return value.IsArray() ? std::span(value.Begin(), value.End()) : std::span<const Value>();
  }

  SampleList sample_list(const char* key) const { return SampleList(list(root_, key)); }

  double take(SampleList& values, const char* what) const {
    const std::optional<double> value = values.take_number();
    return number(value ? Value(*value) : Value(false), what);
  }

  size_t index_of(const Value& id) const {
    const auto found = indexes_.find(number(id, "the id of a node"));
    if (found == indexes_.end()) fail(fmt::format("it has no node {}", number(id, "")));
    return found->second;
  }

  // Lines count from 0 in a call frame, and from 1 in the older nodes that have none.
  Function function_of(const Value& node) const {
    const bool is_old = member(node, "callFrame").IsNull();
    const Value& frame = is_old ? node : member(node, "callFrame");
    const auto position = [&](const char* key) {
      const Value& value = member(frame, key);
      return value.IsNull()
                 ? 0
                 : static_cast<uint32_t>(std::clamp(number(value, key) + (is_old ? 0 : 1), 0.0, 4e9));
    };
    const std::string name = text_of(member(frame, "functionName"));
    const std::string url = text_of(member(frame, "url"));
    return {name.empty() ? "(anonymous)" : name,
            url.starts_with("file://") ? symbols::path_of_file_url(url) : url, position("lineNumber"),
            position("columnNumber"),
            name.starts_with('(') && name != "(anonymous)" && url.empty() ? FunctionKind::runtime
                                                                          : FunctionKind::managed};
  }

  // Returns the parent of each node.
  std::vector<std::optional<size_t>> read_nodes() {
    std::vector<std::optional<size_t>> parents;
    const bool is_nested = member(root_, "head").IsObject();
    if (is_nested) nodes_.push_back({&member(root_, "head")});
    for (const Value& node : is_nested ? std::span<const Value>() : list(root_, "nodes"))
      nodes_.push_back({&node});
    parents.resize(nodes_.size());
    for (size_t i = 0; i < nodes_.size(); ++i) {
      const Value& node = *nodes_[i].json;
      if (!node.IsObject()) fail("a node is not an object");
      if (!indexes_.emplace(number(member(node, "id"), "id"), i).second && !is_nested)
        fail("two nodes have one id");
      if (!is_nested) continue;
      for (const Value& child : list(node, "children")) nodes_.push_back({&child});
      parents.resize(nodes_.size(), i);
    }
    for (size_t i = 0; i < nodes_.size() && !is_nested; ++i) {
      for (const Value& child : list(*nodes_[i].json, "children")) parents[index_of(child)] = i;
      if (const Value& parent = member(*nodes_[i].json, "parent"); !parent.IsNull())
        parents[i] = index_of(parent);
    }
    return parents;
  }

  void read_tree() {
    const auto parents = read_nodes();
    std::vector<bool> is_done(nodes_.size());
    for (size_t first = 0; first < nodes_.size(); ++first) {
      std::vector<size_t> path;
      for (std::optional<size_t> index = first; index && !is_done[*index]; index = parents[*index]) {
        if (path.size() == nodes_.size()) fail("a node is its own ancestor");
        path.push_back(*index);
      }
      for (; !path.empty(); path.pop_back()) {
        Node& node = nodes_[path.back()];
        const auto parent = parents[path.back()];
        const Function function = function_of(*node.json);
        is_done[path.back()] = true;
        if (parent || function.name != "(root)")
          node.stack = push_frame(profile_, parent ? nodes_[*parent].stack : kEmptyStack, function);
        for (const Value& tick : list(*node.json, "positionTicks"))
          node.ticks.emplace_back(amount(member(tick, "line"), "line"),
                                  amount(member(tick, "ticks"), "ticks"));
      }
    }
  }

  StackId leaf_of(const Node& node) {
    return node.stack != kEmptyStack ? node.stack
                                     : push_frame(profile_, kEmptyStack, function_of(*node.json));
  }

  // The file says how many of a node's samples each line has, but not which. Returns how many were taken.
  uint64_t add_sample(Node& node, uint64_t most) {
    StackId stack = leaf_of(node);
    while (!node.ticks.empty() && node.ticks.back().second == 0) node.ticks.pop_back();
    if (!node.ticks.empty()) {
      auto& [line, left] = node.ticks.back();
      left -= most = std::min(most, left);
      Frame frame = profile_.frames[profile_.stacks[stack].frame];
      frame.line = line;
      stack = profile_.stacks.push(profile_.stacks[stack].parent, profile_.frames.intern(frame));
    }
    const std::string& name = profile_.function_of(profile_.stacks[stack].frame).name;
    profile_.samples.push_back(Sample{0, most, stack, 0,
                                      name == "(garbage collector)" ? Activity::collecting
                                      : name == "(idle)"            ? Activity::waiting
                                                                    : Activity::running});
    return most;
  }

  void add_hits(Node& node) {
    for (uint64_t left = amount(member(*node.json, "hitCount"), "hitCount"); left > 0;)
      left -= add_sample(node, left);
  }

  // In microseconds. With `timestamps`, the start and the end are in whole seconds, and of no use.
  void read_times(size_t count) {
    const bool has_deltas = sample_list("timeDeltas").size() > 0;
    const SampleList values = sample_list(has_deltas ? "timeDeltas" : "timestamps");
    if (count == 0 || values.size() == 0) return;
    if (values.size() < count) fail(fmt::format("it has {} samples, but {} times", count, values.size()));
    const auto for_each_time = [&](auto visit) {
      SampleList rest = values;
      double time = 0;
      for (size_t i = 0; i < count; ++i) visit(i, time = take(rest, "a time") + (has_deltas ? time : 0));
    };
    double first = HUGE_VAL;
    double last = -HUGE_VAL;
    for_each_time([&](size_t /*index*/, double time) {
      first = std::min(first, time);
      last = std::max(last, time);
    });
    const double start = has_deltas ? std::min(first, 0.0) : first;
    const double stated = has_deltas ? number(member(root_, "endTime"), "endTime") -
                                           number(member(root_, "startTime"), "startTime")
                                     : 0;
    const double end =
        stated > last ? stated : last + (count > 1 ? (last - first) / static_cast<double>(count - 1) : 0);
    if (end - start > kMaxNumber) fail("its times are out of range");
    std::vector<Sample>& samples = profile_.samples;
    for_each_time(
        [&](size_t index, double time) { samples[index].time = std::llround((time - start) * 1000); });
    const auto by_time = [](const Sample& a, const Sample& b) { return a.time < b.time; };
    if (!std::is_sorted(samples.begin(), samples.end(), by_time))
      std::stable_sort(samples.begin(), samples.end(), by_time);
    profile_.duration = std::llround((end - start) * 1000);
    profile_.has_times = true;
  }

  // A sample lasts until the next.
  void weigh_by_time() {
    std::vector<Sample>& samples = profile_.samples;
    for (size_t i = 0; i < samples.size(); ++i)
      samples[i].weight =
          (i + 1 < samples.size() ? samples[i + 1].time : profile_.duration) - samples[i].time;
  }

  const Import& import_;
  const Value& root_;
  Profile profile_;
  std::vector<Node> nodes_;
  std::map<double, size_t> indexes_;  // By id.
};

}  // namespace

Profile import_v8_json(const Import& import, std::string_view text) {
  std::string mended;
  if (text.find("\\ud") != std::string_view::npos || text.find("\\uD") != std::string_view::npos) {
    replace_lone_surrogates(mended = text);
    text = mended;
  }
  rapidjson::Document document;
  if (const rapidjson::ParseResult result = parse_with_sample_lists(text, document); result.IsError()) {
    const std::string_view before = text.substr(0, result.Offset());
    throw Error(fmt::format("{}, line {}, at byte {}: it is not valid JSON{}: {}", import.name,
                            std::count(before.begin(), before.end(), '\n') + 1, before.size(),
                            before.size() == text.size() ? ", and may have been cut" : "",
                            rapidjson::GetParseError_En(result.Code())));
  }
  // The inspector's answer has the profile inside it.
  const Value* root = &document;
  for (const char* key : {"result", "profile"}) {
    if (member(*root, key).IsObject()) root = &member(*root, key);
  }
  const Value& head = member(*root, "head");
  const Value& nodes = member(*root, "nodes");
  if (member(head, "selfSize").IsNumber()) return V8Reader(import, *root, true).read_heap();
  if (head.IsObject() || (nodes.IsArray() && !nodes.Empty() && nodes[0].IsObject()))
    return V8Reader(import, *root, false).read_cpu();
  refuse_unknown(import.name, "it is JSON without a `head` or a list of `nodes`");
}

}  // namespace jitscope::interop
