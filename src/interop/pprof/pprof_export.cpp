// profile.proto, gzipped.

#include <algorithm>
#include <array>
#include <map>
#include <protozero/pbf_writer.hpp>

#include "analysis/model/measures.h"
#include "interop/io/gzip.h"
#include "interop/output/distinct_names.h"
#include "interop/output/exporters.h"
#include "interop/output/sample_values.h"
#include "interop/pprof/pprof_fields.h"

namespace jitscope::interop {
namespace {

using namespace pprof;
using analysis::Profile;
using protozero::pbf_writer;

class PprofWriter {
 public:
  explicit PprofWriter(const Profile& profile) : profile_(profile) { strings_.intern(""); }

  std::string write() {
    const analysis::Measure& measure = profile_.measure;
    const std::string unit = unit_of_samples(profile_);
    if (has_counts()) write_value_type(kSampleType, "samples", "count");
    write_value_type(kSampleType, measure.name, unit);
    if (has_objects()) {
      for (const analysis::ObjectMeasure& each : measures_)
        write_value_type(kSampleType, each.name, each.unit);
      out_.add_uint64(kDefaultSampleType, strings_.intern(measure.name));
    }
    write_value_type(kPeriodType, measure.name, unit);
    out_.add_uint64(kPeriod, sampling_period(profile_));
    for (const format::Tag& label : profile_.session.labels)
      out_.add_uint64(kComment, strings_.intern(label.key + '=' + label.value));
    out_.add_uint64(kTime, profile_.session.unix_time);
    out_.add_uint64(kDuration, profile_.duration);
    write_samples();
    if (has_objects()) write_objects();
    write_mapping();
    write_locations();
    for (uint32_t i = 0; i < strings_.size(); ++i) out_.add_string(kStringTable, strings_[i]);
    return gzip(bytes_);
  }

 private:
  using Values = std::array<uint64_t, 10>;

  bool has_counts() const { return profile_.measure.name != "samples"; }

  // Whether or not any was sampled, so that all files of a series have the same types.
  bool has_objects() const { return !profile_.allocation_periods.empty() && profile_.measure.is_time(); }

  void write_value_type(ProfileField field, const std::string& type, std::string_view unit) {
    pbf_writer value_type(out_, field);
    value_type.add_uint64(kType, strings_.intern(type));
    value_type.add_uint64(kUnit, strings_.intern(std::string(unit)));
  }

  void write_label(pbf_writer& sample, const std::string& key, LabelField field, uint64_t value) {
    pbf_writer label(sample, kLabel);
    label.add_uint64(kKey, strings_.intern(key));
    label.add_uint64(field, value);
  }

  void write_sample(analysis::ThreadId thread, analysis::StackId stack, const Values& values,
                    const std::string& type = {}) {
    std::vector<uint32_t> ids = profile_.stacks.frames_of(stack);
    for (uint32_t& id : ids) id = frames_.intern(id) + 1;
    pbf_writer sample(out_, kSample);
    sample.add_packed_uint64(kLocationIds, ids.rbegin(), ids.rend());
    sample.add_packed_uint64(kValues, values.begin() + (has_counts() ? 0 : 1),
                             values.begin() + 2 + (has_objects() ? measures_.size() : 0));
    write_label(sample, "thread", kText, strings_.intern(profile_.threads[thread].name));
    write_label(sample, "pid", kNumber, profile_.pid_of(thread));
    write_label(sample, "tid", kNumber, profile_.threads[thread].tid);
    if (!type.empty()) write_label(sample, "type", kText, strings_.intern(type));
    for (const format::Tag& label : profile_.processes[profile_.threads[thread].process].labels)
      write_label(sample, label.key, kText, strings_.intern(label.value));
  }

  void write_samples() {
    std::map<std::pair<analysis::ThreadId, analysis::StackId>, Values> groups;
    for (const analysis::Sample& sample : profile_.samples) {
      Values& values = groups[{analysis::ThreadId{sample.thread}, sample.stack}];
      ++values[0];
      values[1] += sample.weight;
    }
    analysis::Rounder round;
    for (auto& [key, values] : groups) {
      if (profile_.measure.quantum > 0)
        values[0] = round(static_cast<double>(values[1]) / profile_.measure.quantum);
      write_sample(key.first, key.second, values);
    }
  }

  void write_objects() {
    std::array<analysis::Rounder, kMostMeasures> rounders;
    for (const auto& [key, sums] : sum_objects(profile_, measures_)) {
      Values values{};
      for (size_t i = 0; i < sums.size(); ++i) values[2 + i] = rounders[i](sums[i]);
      const auto [thread, stack, type] = key;
      if (values != Values()) write_sample(thread, stack, values, profile_.types[type].name);
    }
  }

  // Says that all is symbolised, so that pprof looks for no binary.
  void write_mapping() {
    pbf_writer mapping(out_, kMapping);
    mapping.add_uint64(kMappingId, 1);
    for (const MappingField flag : {kHasFunctions, kHasFilenames, kHasLineNumbers, kHasInlineFrames}) {
      mapping.add_bool(flag, true);
    }
  }

  void write_locations() {
    // A line has its function's file, so a function whose lines are in two files is listed twice.
    Interner<std::pair<analysis::FunctionId, analysis::TextId>> functions;
    for (uint32_t i = 0; i < frames_.size(); ++i) {
      const analysis::Frame& frame = profile_.frames[frames_[i]];
      pbf_writer location(out_, kLocation);
      location.add_uint64(kLocationId, i + 1);
      location.add_uint64(kLocationMapping, 1);
      pbf_writer line(location, kLine);
      line.add_uint64(kLineFunction, functions.intern({frame.function, frame.file}) + 1);
      line.add_uint64(kLineNumber, frame.line);
    }
    const std::vector<std::string> names = distinct_names(profile_);
    for (uint32_t i = 0; i < functions.size(); ++i) {
      const analysis::Function& source = profile_.functions[functions[i].first];
      pbf_writer function(out_, kFunction);
      function.add_uint64(kFunctionId, i + 1);
      function.add_uint64(kName, strings_.intern(names[functions[i].first]));
      function.add_uint64(kFilename, strings_.intern(profile_.texts[functions[i].second]));
      function.add_uint64(kStartLine, source.line);
    }
  }

  const Profile& profile_;
  std::vector<analysis::ObjectMeasure> measures_ = analysis::object_measures_of(profile_);
  std::string bytes_;
  pbf_writer out_{bytes_};
  Interner<std::string> strings_;
  Interner<analysis::FrameId> frames_;
};

}  // namespace

std::string export_pprof(const Profile& profile) { return PprofWriter(profile).write(); }

}  // namespace jitscope::interop
