// profile.proto, gzipped.

#include <zlib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <protozero/pbf_writer.hpp>

#include "format/error.h"
#include "interop/exporters.h"

namespace jitscope::interop {
namespace {

using analysis::Profile;
using protozero::pbf_writer;

// Field numbers.
enum ProfileField {
  kSampleType = 1,
  kSample,
  kMapping,
  kLocation,
  kFunction,
  kStringTable,
  kTime = 9,
  kDuration,
  kPeriodType,
  kPeriod,
  kDefaultSampleType = 14
};
enum ValueTypeField { kType = 1, kUnit };
enum SampleField { kLocationIds = 1, kValues, kLabel };
enum LabelField { kKey = 1, kText, kNumber };
enum MappingField { kMappingId = 1, kHasFunctions = 7, kHasFilenames, kHasLineNumbers, kHasInlineFrames };
enum LocationField { kLocationId = 1, kLocationMapping, kLine = 4 };
enum LineField { kLineFunction = 1, kLineNumber };
enum FunctionField { kFunctionId = 1, kName, kFilename = 4, kStartLine };

std::string gzip(std::string_view input) {
  constexpr int kGzipWindow = 15 + 16;
  constexpr int kMemoryLevel = 8;
  z_stream stream{};
  if (input.size() > INT32_MAX)
    throw Error("the profile is too large for pprof; narrow it with --from and --to");
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, kMemoryLevel,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  std::string output(deflateBound(&stream, input.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));
  stream.avail_in = static_cast<uInt>(input.size());
  stream.next_out = reinterpret_cast<Bytef*>(output.data());
  stream.avail_out = static_cast<uInt>(output.size());
  deflate(&stream, Z_FINISH);
  output.resize(stream.total_out);
  deflateEnd(&stream);
  return output;
}

class PprofWriter {
 public:
  explicit PprofWriter(const Profile& profile) : profile_(profile) { strings_.intern(""); }

  std::string write() {
    const char* clock = profile_.session.wall ? "wall" : "cpu";
    write_value_type(kSampleType, "samples", "count");
    write_value_type(kSampleType, clock, "nanoseconds");
    if (has_objects()) {
      for (const std::string prefix : {"alloc", "inuse"}) {
        write_value_type(kSampleType, prefix + "_objects", "count");
        write_value_type(kSampleType, prefix + "_space", "bytes");
      }
      out_.add_uint64(kDefaultSampleType, strings_.intern(clock));
    }
    write_value_type(kPeriodType, clock, "nanoseconds");
    out_.add_uint64(kPeriod, 1'000'000'000 / std::max(profile_.session.hz, 1U));
    out_.add_uint64(kTime, profile_.session.unix_time);
    out_.add_uint64(kDuration, profile_.duration);
    write_samples();
    write_objects();
    write_mapping();
    write_locations();
    for (uint32_t i = 0; i < strings_.size(); ++i) out_.add_string(kStringTable, strings_[i]);
    return gzip(bytes_);
  }

 private:
  using Values = std::array<uint64_t, 6>;

  bool has_objects() const { return !profile_.allocations.empty(); }

  void write_value_type(ProfileField field, const std::string& type, const char* unit) {
    pbf_writer value_type(out_, field);
    value_type.add_uint64(kType, strings_.intern(type));
    value_type.add_uint64(kUnit, strings_.intern(unit));
  }

  void write_label(pbf_writer& sample, const char* key, LabelField field, uint64_t value) {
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
    sample.add_packed_uint64(kValues, values.begin(), has_objects() ? values.end() : values.begin() + 2);
    write_label(sample, "thread", kText, strings_.intern(profile_.threads[thread].name));
    write_label(sample, "pid", kNumber, profile_.pid_of(thread));
    write_label(sample, "tid", kNumber, profile_.threads[thread].tid);
    if (!type.empty()) write_label(sample, "type", kText, strings_.intern(type));
  }

  void write_samples() {
    std::map<std::pair<analysis::ThreadId, analysis::StackId>, Values> groups;
    for (const analysis::Sample& sample : profile_.samples) {
      Values& values = groups[{analysis::ThreadId{sample.thread}, sample.stack}];
      ++values[0];
      values[1] += sample.weight;
    }
    for (const auto& [key, values] : groups) write_sample(key.first, key.second, values);
  }

  void write_objects() {
    std::map<std::tuple<analysis::ThreadId, analysis::StackId, uint32_t>, std::array<double, 4>> groups;
    for (const analysis::Allocation& object : profile_.allocations) {
      auto& [count, bytes, live_count, live_bytes] = groups[{object.thread, object.stack, object.type}];
      count += object.count();
      bytes += object.bytes();
      if (!object.is_followed || !object.is_alive()) continue;
      live_count += object.count();
      live_bytes += object.bytes();
    }
    // Each passes its fraction on to the next, so that rounding does not bias the totals.
    std::array<double, 4> carried{};
    for (const auto& [key, sums] : groups) {
      Values values{};
      for (size_t i = 0; i < sums.size(); ++i) {
        const double whole = sums[i] > 0 ? std::round(sums[i] + carried[i]) : 0;
        carried[i] += sums[i] - whole;
        values[2 + i] = static_cast<uint64_t>(std::max(whole, 0.0));
      }
      const auto [thread, stack, type] = key;
      write_sample(thread, stack, values, profile_.types[type].name);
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
    analysis::Interner<std::pair<analysis::FunctionId, analysis::TextId>> functions;
    for (uint32_t i = 0; i < frames_.size(); ++i) {
      const analysis::Frame& frame = profile_.frames[frames_[i]];
      pbf_writer location(out_, kLocation);
      location.add_uint64(kLocationId, i + 1);
      location.add_uint64(kLocationMapping, 1);
      pbf_writer line(location, kLine);
      line.add_uint64(kLineFunction, functions.intern({frame.function, frame.file}) + 1);
      line.add_uint64(kLineNumber, frame.line);
    }
    for (uint32_t i = 0; i < functions.size(); ++i) {
      const analysis::Function& source = profile_.functions[functions[i].first];
      pbf_writer function(out_, kFunction);
      function.add_uint64(kFunctionId, i + 1);
      function.add_uint64(kName, strings_.intern(distinct_name(source)));
      function.add_uint64(kFilename, strings_.intern(profile_.texts[functions[i].second]));
      function.add_uint64(kStartLine, source.line);
    }
  }

  const Profile& profile_;
  std::string bytes_;
  pbf_writer out_{bytes_};
  analysis::Interner<std::string> strings_;
  analysis::Interner<analysis::FrameId> frames_;
};

}  // namespace

std::string export_pprof(const Profile& profile) { return PprofWriter(profile).write(); }

}  // namespace jitscope::interop
