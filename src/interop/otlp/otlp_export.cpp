// OTLP profiles. Processes with the same labels form a resource, which has a profile for each sample type.

#include <array>
#include <map>

#include "analysis/model/measures.h"
#include "analysis/model/text.h"
#include "interop/otlp/otlp_dictionary.h"
#include "interop/otlp/otlp_fields.h"
#include "interop/output/exporters.h"
#include "interop/output/sample_values.h"

namespace jitscope::interop {
namespace otlp {
namespace {

// A stack and its attributes, as indexes. The schema wants one sample for each.
using Identity = std::pair<uint32_t, std::vector<uint32_t>>;
using Values = std::map<Identity, uint64_t>;

struct ResourceValues {
  Values samples;
  std::array<Values, kMostMeasures> objects;
};

std::string resource_of(const analysis::Process& process) {
  return message<Resource>([&](auto& resource) {
    for (const format::Tag& label : process.labels) {
      resource.add_message(Resource::attributes, message<Attribute>([&](auto& attribute) {
                             attribute.add_string(Attribute::key, analysis::valid_utf8(label.key));
                             attribute.add_message(Attribute::value, any_value(label.value));
                           }));
    }
  });
}

class DataWriter {
 public:
  explicit DataWriter(const analysis::Profile& profile) : profile_(profile), tables_(profile) {
    for (const analysis::Process& process : profile.processes)
      of_process_.push_back(&resources_[resource_of(process)]);
  }

  std::string write() {
    add_samples();
    if (profile_.measure.is_time()) add_objects();
    return message<Data>([&](auto& data) {
      for (const auto& entry : resources_) {
        data.add_message(Data::resource_profiles, message<ResourceProfiles>([&](auto& out) {
                           out.add_message(ResourceProfiles::resource, entry.first);
                           out.add_message(ResourceProfiles::scope_profiles,
                                           scope(entry.first, entry.second));
                         }));
      }
      data.add_message(Data::dictionary, tables_.encode());
    });
  }

 private:
  ResourceValues& values_of(analysis::ThreadId thread) {
    return *of_process_[profile_.threads[thread].process];
  }

  Identity identity(analysis::ThreadId id, analysis::StackId stack) {
    const analysis::Thread& thread = profile_.threads[id];
    return {tables_.stack(stack),
            {tables_.attribute("thread.name", any_value(thread.name)),
             tables_.attribute("thread.id", any_value(thread.tid)),
             tables_.attribute("process.pid", any_value(profile_.pid_of(id)))}};
  }

  void add_samples() {
    std::map<std::pair<analysis::ThreadId, analysis::StackId>, uint64_t> groups;
    for (const analysis::Sample& sample : profile_.samples)
      groups[{analysis::ThreadId{sample.thread}, sample.stack}] += sample.weight;
    for (const auto& [key, weight] : groups)
      values_of(key.first).samples[identity(key.first, key.second)] += weight;
  }

  void add_objects() {
    std::array<analysis::Rounder, kMostMeasures> rounders;
    for (const auto& [key, sums] : sum_objects(profile_, measures_)) {
      const auto [thread, stack, type] = key;
      std::optional<Identity> own;
      for (size_t i = 0; i < sums.size(); ++i) {
        const uint64_t value = rounders[i](sums[i]);
        if (value == 0) continue;
        if (!own) {
          own = identity(thread, stack);
          own->second.push_back(tables_.attribute("type", any_value(profile_.types[type].name)));
        }
        values_of(thread).objects[i][*own] += value;
      }
    }
  }

  // No profile counts the samples. Pyroscope would turn that count into CPU time, and so have it twice.
  std::string scope(const std::string& resource, const ResourceValues& values) {
    return message<ScopeProfiles>([&](auto& out) {
      out.add_message(ScopeProfiles::scope, message<Scope>([](auto& scope) {
                        scope.add_string(Scope::name, "jitscope");
                        scope.add_string(Scope::version, JITSCOPE_VERSION);
                      }));
      const std::string type = value_type(profile_.measure.name, unit_of_samples(profile_));
      out.add_message(ScopeProfiles::profiles,
                      encode(resource, type, values.samples, type, sampling_period(profile_)));
      for (size_t i = 0; i < measures_.size(); ++i) {
        if (values.objects[i].empty()) continue;
        uint64_t interval = 0;
        for (const analysis::AllocationPeriod& period : profile_.allocation_periods) {
          if (period.is_native == measures_[i].is_native) interval = period.interval;
        }
        out.add_message(ScopeProfiles::profiles,
                        encode(resource, value_type(measures_[i].name, measures_[i].unit), values.objects[i],
                               value_type("space", "bytes"), interval));
      }
    });
  }

  std::string value_type(std::string_view type, std::string_view unit) {
    return message<ValueType>([&](auto& out) {
      out.add_uint32(ValueType::type, tables_.text(analysis::valid_utf8(type)));
      out.add_uint32(ValueType::unit, tables_.text(analysis::valid_utf8(unit)));
    });
  }

  std::string encode(const std::string& resource, const std::string& type, const Values& values,
                     const std::string& period_type, uint64_t period) const {
    std::string bytes;
    protozero::pbf_builder<Profile> out(bytes);
    out.add_message(Profile::sample_type, type);
    for (const auto& [key, value] : values) {
      protozero::pbf_builder<Sample> sample(out, Profile::samples);
      sample.add_uint32(Sample::stack, key.first);
      sample.add_packed_uint32(Sample::attributes, key.second.begin(), key.second.end());
      sample.add_packed_uint64(Sample::values, &value, &value + 1);
    }
    out.add_fixed64(Profile::time, profile_.session.unix_time);
    out.add_uint64(Profile::duration, profile_.duration);
    out.add_message(Profile::period_type, period_type);
    out.add_uint64(Profile::period, period);
    // The same export always has the same id, so that a server can tell a profile that it gets twice.
    const std::array<uint64_t, 2> id = {profile_.session.unix_time,
                                        std::hash<std::string>()(resource + bytes)};
    out.add_bytes(Profile::id, reinterpret_cast<const char*>(id.data()), sizeof id);
    return bytes;
  }

  const analysis::Profile& profile_;
  std::vector<analysis::ObjectMeasure> measures_ = analysis::object_measures_of(profile_);
  Tables tables_;
  std::map<std::string, ResourceValues> resources_;  // By their encoded attributes.
  std::vector<ResourceValues*> of_process_;
};

}  // namespace
}  // namespace otlp

std::string export_otlp(const analysis::Profile& profile) { return otlp::DataWriter(profile).write(); }

}  // namespace jitscope::interop
