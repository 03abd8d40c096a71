// profile.proto. Its parts may come in any order, and refer to each other by ids.

#include <fmt/core.h>

#include <array>
#include <map>
#include <protozero/pbf_reader.hpp>
#include <ranges>
#include <set>

#include "analysis/cpu/hot_spots.h"
#include "analysis/model/text.h"
#include "base/error.h"
#include "interop/input/importers.h"
#include "interop/pprof/pprof_fields.h"
#include "interop/pprof/pprof_pruning.h"

namespace jitscope::interop {
namespace {

using namespace analysis;
using namespace pprof;
using protozero::pbf_wire_type;

// A message with its fields sorted by number. A field that is missing reads as 0 or as none.
class Message {
 public:
  explicit Message(std::string_view bytes) {
    for (protozero::pbf_reader reader(bytes.data(), bytes.size()); reader.next();) {
      if (reader.tag() >= kFields) {
        reader.skip();
      } else if (reader.wire_type() == pbf_wire_type::varint) {
        auto& numbers = numbers_[reader.tag()];
        numbers.push_back(reader.get_uint64());
      } else if (reader.wire_type() == pbf_wire_type::length_delimited) {
        auto& parts = parts_[reader.tag()];
        const protozero::data_view view = reader.get_view();
        parts.emplace_back(view.data(), view.size());
      } else {
        throw protozero::unknown_pbf_wire_type_exception();
      }
    }
  }

  uint64_t number(size_t field) const { return numbers_[field].empty() ? 0 : numbers_[field].back(); }
  const std::vector<std::string_view>& parts(size_t field) const { return parts_[field]; }

  // Packed or not.
  std::vector<uint64_t> numbers(size_t field) const {
    std::vector<uint64_t> all = numbers_[field];
    for (const std::string_view packed : parts_[field]) {
      const char* end = packed.data() + packed.size();
      for (const char* next = packed.data(); next != end;)
        all.push_back(protozero::decode_varint(&next, end));
    }
    return all;
  }

 private:
  static constexpr size_t kFields = kDefaultSampleType + 1;

  std::array<std::vector<uint64_t>, kFields> numbers_;
  std::array<std::vector<std::string_view>, kFields> parts_;
};

class PprofReader {
 public:
  PprofReader(const Import& import, std::string_view bytes) : import_(import), file_(bytes) {}

  Profile read() {
    if (file_.parts(kSampleType).empty() || file_.parts(kStringTable).empty()) throw protozero::exception();
    profile_.session.unix_time = file_.number(kTime);
    profile_.duration = std::min<uint64_t>(file_.number(kDuration), INT64_MAX);
    choose_columns();
    read_locations();
    for (const std::string_view sample : file_.parts(kSample)) read_sample(Message(sample));
    finish_import(import_, profile_);
    find_quantum();
    return std::move(profile_);
  }

 private:
  struct Location {
    std::vector<FrameId> frames;          // The outermost is first.
    std::optional<size_t> first_dropped;  // Among them.
  };

  [[noreturn]] void fail(std::string_view cause) const {
    throw Error(fmt::format("{} is a damaged pprof file: {}", import_.name, cause));
  }

  std::string text(uint64_t index) const {
    if (index >= file_.parts(kStringTable).size()) fail(fmt::format("it has no string {}", index));
    return valid_utf8(file_.parts(kStringTable)[index]);
  }

  std::optional<size_t> column_of(std::string_view name) const {
    const auto found = std::find(names_.begin(), names_.end(), name);
    return found != names_.end() ? std::optional<size_t>(found - names_.begin()) : std::nullopt;
  }

  void choose_columns() {
    for (const std::string_view type : file_.parts(kSampleType)) {
      names_.push_back(text(Message(type).number(kType)));
      units_.push_back(text(Message(type).number(kUnit)));
    }
    size_t usual = column_of(text(file_.number(kDefaultSampleType))).value_or(names_.size() - 1);
    if (import_.options.wants_allocations) {
      // `allocs` is about bytes, whatever else the file has.
      const size_t any = std::find(units_.begin(), units_.end(), Measure::kBytes) - units_.begin();
      if (any < units_.size()) usual = column_of("alloc_space").value_or(any);
    }
    column_ = choose_index(import_, names_, usual);
    const std::string& name = names_[column_];
    if (name.ends_with("space")) objects_ = column_of(name.substr(0, name.rfind("space")) + "objects");

    const std::map<std::string, uint64_t> times = {
        {"nanoseconds", 1}, {"microseconds", 1000}, {"milliseconds", 1'000'000}, {"seconds", 1'000'000'000}};
    const auto time = times.find(units_[column_]);
    factor_ = time != times.end() ? time->second : 1;
    profile_.measure = {name, time != times.end() ? std::string(Measure::kTime) : units_[column_]};
    profile_.session.wall = name == "wall";
  }

  void read_locations() {
    std::map<uint64_t, std::string> binaries;
    for (const std::string_view bytes : file_.parts(kMapping)) {
      const Message mapping(bytes);
      binaries[mapping.number(kMappingId)] = text(mapping.number(kMappingFile));
    }
    const DroppedFrames dropped(text(file_.number(kDropFrames)), text(file_.number(kKeepFrames)));
    if (!dropped.error().empty()) {
      profile_.add_warning(
          fmt::format("{}: its drop_frames or keep_frames is not valid, so all frames stay: {}", import_.name,
                      dropped.error()));
    }
    std::set<uint64_t> dropped_functions;
    std::map<uint64_t, Function> functions;
    for (const std::string_view bytes : file_.parts(kFunction)) {
      const Message function(bytes);
      std::string name = text(function.number(kName));
      if (name.empty()) name = text(function.number(kSystemName));
      if (dropped.contains(name)) dropped_functions.insert(function.number(kFunctionId));
      functions[function.number(kFunctionId)] = {
          name.empty() ? "(anonymous)" : name, text(function.number(kFilename)),
          static_cast<uint32_t>(function.number(kStartLine)), 0, FunctionKind::managed};
    }
    for (const std::string_view bytes : file_.parts(kLocation)) {
      const Message location(bytes);
      auto& [frames, first_dropped] = locations_[location.number(kLocationId)];
      const auto& lines = location.parts(kLine);  // The innermost is first.
      for (const std::string_view each : std::views::reverse(lines)) {
        const Message line(each);
        const auto function = functions.find(line.number(kLineFunction));
        if (function == functions.end())
          fail(fmt::format("it has no function {}", line.number(kLineFunction)));
        if (!first_dropped && dropped_functions.contains(function->first)) first_dropped = frames.size();
        frames.push_back(
            profile_.add_frame({function->second,
                                {function->second.file, static_cast<uint32_t>(line.number(kLineNumber))},
                                "",
                                !frames.empty()}));
      }
      if (!frames.empty()) continue;
      frames.push_back(profile_.add_frame({unknown_in(binaries[location.number(kLocationMapping)])}));
    }
  }

  // As in pprof, a dropped frame takes its callees with it, but only below a location that has no such frame.
  StackId stack_of(const std::vector<uint64_t>& ids) {
    StackId stack = kEmptyStack;
    bool has_kept_one = false;
    for (const uint64_t id : std::views::reverse(ids)) {
      const auto location = locations_.find(id);
      if (location == locations_.end()) fail(fmt::format("it has no location {}", id));
      const auto& [frames, first_dropped] = location->second;
      const size_t count =
          first_dropped == 0 && !has_kept_one ? frames.size() : first_dropped.value_or(frames.size());
      for (const FrameId frame : std::span(frames).first(count)) stack = profile_.stacks.push(stack, frame);
      if (first_dropped && has_kept_one) break;
      if (!first_dropped) has_kept_one = true;
    }
    return stack != kEmptyStack ? stack : push_frame(profile_, stack, {"[unknown]"});
  }

  void read_sample(const Message& sample) {
    const std::vector<uint64_t> values = sample.numbers(kValues);
    if (values.size() != names_.size()) fail("a sample does not have one value of each type");
    uint64_t weight = 0;
    if (values[column_] > INT64_MAX) refuse_negative(import_);
    if (__builtin_mul_overflow(values[column_], factor_, &weight)) fail("a time is out of range");
    if (weight == 0) return;
    if (const auto counts = column_of("samples")) samples_ += static_cast<double>(values[*counts]);

    const StackId stack = stack_of(sample.numbers(kLocationIds));
    std::map<std::string, std::pair<std::string, uint32_t>> labels = {{"thread", {"main", 0}}};
    for (const std::string_view bytes : sample.parts(kLabel)) {
      const Message label(bytes);
      labels[text(label.number(kKey))] = {text(label.number(kText)),
                                          static_cast<uint32_t>(label.number(kNumber))};
    }
    profile_.samples.push_back(Sample{
        0, weight, stack, threads_.of(labels["pid"].second, labels["tid"].second, labels["thread"].first),
        Activity::running});
    if (import_.options.wants_allocations && profile_.measure.unit == Measure::kBytes)
      add_allocated(profile_, profile_.samples.back(), objects_ ? values[*objects_] : 0,
                    labels["type"].first);
  }

  // What one sample weighed: by their count, by the period, or else by the least value.
  void find_quantum() {
    const auto& period_type = file_.parts(kPeriodType);
    const uint64_t period = file_.number(kPeriod);
    double& quantum = profile_.measure.quantum;
    if (samples_ > 0) {
      quantum = static_cast<double>(total_time(profile_)) / samples_;
    } else if (period > 0 && !period_type.empty() &&
               text(Message(period_type[0]).number(kUnit)) == units_[column_]) {
      quantum = static_cast<double>(period) * static_cast<double>(factor_);
    } else if (!profile_.samples.empty()) {
      quantum = static_cast<double>(
          std::min_element(profile_.samples.begin(), profile_.samples.end(), [](auto& a, auto& b) {
            return a.weight < b.weight;
          })->weight);
    }
  }

  const Import& import_;
  Message file_;
  Profile profile_ = start_import(import_, "pprof");
  std::vector<std::string> names_;
  std::vector<std::string> units_;
  size_t column_ = 0;
  std::optional<size_t> objects_;  // The column that counts the objects whose bytes are in column_.
  uint64_t factor_ = 1;
  double samples_ = 0;
  std::map<uint64_t, Location> locations_;
  ImportedThreads threads_{profile_};
};

}  // namespace

Profile import_pprof(const Import& import, std::string_view bytes) {
  try {
    return PprofReader(import, bytes).read();
  } catch (const protozero::exception&) {
    refuse_unknown(import.name,
                   "it has zero bytes, so it is neither UTF-8 nor text with a byte order mark, and it is no "
                   "whole pprof file");
  }
}

}  // namespace jitscope::interop
