#include "v8/allocations/public_sampler.h"

#include <algorithm>
#include <jitscope/jitscope.hpp>
#include <span>
#include <unordered_map>
#include <vector>

#include "common/allocations.h"
#include "common/file_url.h"
#include "common/guard.h"

namespace jitscope::v8 {

// As in v8-profiler.h. A std::vector starts with its two ends in every library.
template <class Element>
struct Vector {
  const Element* first;
  const Element* end;
};

struct AllocationNode {
  Handle name;
  Handle script_name;
  int script_id;
  int start_position;
  int line;
  int column;
  uint32_t id;
  Vector<const AllocationNode*> children;
};

struct AllocationSample {
  uint32_t node;
  size_t size;
  unsigned count;
  uint64_t id;
};

struct AllocationProfile {
  struct Methods {
    const AllocationNode* (*root)(AllocationProfile*);
    const Vector<char>* (*samples)(AllocationProfile*);
    void (*destruct)(AllocationProfile*);
    void (*destroy)(AllocationProfile*);
  };
  const Methods* methods;
};

namespace {

constexpr int kStackDepth = 128;

struct Caller {
  const AllocationNode* node;
  const AllocationNode* parent;
};

using Callers = std::unordered_map<uint32_t, Caller>;

Callers callers_below(const AllocationNode* root) {
  Callers callers;
  for (std::vector<Caller> pending = {{root, nullptr}}; !pending.empty();) {
    const Caller caller = pending.back();
    pending.pop_back();
    callers[caller.node->id] = caller;
    for (const AllocationNode* child : std::span(caller.node->children.first, caller.node->children.end))
      pending.push_back({child, caller.node});
  }
  return callers;
}

// Newer versions have added to the end of a sample. Nothing if no size makes sense of them all.
std::optional<std::vector<AllocationSample>> samples_in(const Vector<char>& bytes, const Callers& callers) {
  for (const size_t stride : {32, 40, 48}) {
    if ((bytes.end - bytes.first) % stride != 0) continue;
    std::vector<AllocationSample> samples;
    for (const char* at = bytes.first; at < bytes.end; at += stride)
      samples.push_back(*reinterpret_cast<const AllocationSample*>(at));
    const auto makes_sense = [&](const AllocationSample& sample) {
      return sample.size > 0 && sample.size % 4 == 0 && sample.size <= UINT32_MAX && sample.count > 0 &&
             callers.contains(sample.node);
    };
    if (std::all_of(samples.begin(), samples.end(), makes_sense)) return samples;
  }
  return std::nullopt;
}

}  // namespace

PublicSampler::PublicSampler(NapiEnv* env, uint64_t interval) : env_(env), interval_(interval) {
  engine().start_sampler(profiler_, interval, kStackDepth, 0, nullptr);
}

PublicSampler::~PublicSampler() {
  runtimes::guard([&] { PublicSampler::before_collection(); });
}

void PublicSampler::detach() {
  if (std::exchange(is_polling_, false)) engine().stop_sampler(profiler_);
  buffers_.detach();
}

void PublicSampler::before_collection() {
  const Engine& v8 = engine();
  NapiScope* scope = nullptr;
  // Asking allocates, and so may collect.
  if (!std::exchange(is_polling_, false) || !runtimes::wanted_sampling() || v8.open_scope(env_, &scope) != 0)
    return;
  if (AllocationProfile* profile = v8.allocation_profile(profiler_)) {
    is_polling_ = report_new_samples(*profile);
    profile->methods->destroy(profile);
  }
  v8.close_scope(env_, scope);
  if (!is_polling_)
    jitscope_warn("recording allocations stopped early: V8's heap sampler was stopped, or cannot be read");
}

bool PublicSampler::report_new_samples(AllocationProfile& profile) {
  const Callers callers = callers_below(profile.methods->root(&profile));
  const auto samples = samples_in(*profile.methods->samples(&profile), callers);
  if (!samples) return false;
  std::unordered_map<uint32_t, std::pair<std::string, std::string>> names;  // And files.
  const uint64_t known = last_sample_;
  for (const AllocationSample& sample : *samples) {
    if (sample.id <= known) continue;
    last_sample_ = std::max(last_sample_, sample.id);
    std::vector<jitscope_function> stack;
    for (Caller at = callers.at(sample.node); at.parent != nullptr; at = callers.at(at.parent->id)) {
      const auto [entry, is_new] = names.try_emplace(at.node->id);
      auto& [name, file] = entry->second;
      if (is_new) {
        std::array<char, 4096> path{};
        name = engine().to_string(env_, at.node->name);
        file = runtimes::path_of_url(engine().to_string(env_, at.node->script_name), path);
      }
      // A builtin has no script, and its caller is the one that allocates.
      if (file.empty() && stack.empty() && at.parent->id != profile.methods->root(&profile)->id) continue;
      stack.push_back({text(name.empty() ? "(anonymous)" : std::string_view(name)), text(file),
                       static_cast<uint32_t>(at.node->line), static_cast<uint32_t>(at.node->column)});
    }
    const jitscope_allocation allocation{.struct_size = sizeof allocation,
                                         .probability = runtimes::chance_by_bytes(sample.size, interval_),
                                         .size = sample.size,
                                         .flags = JITSCOPE_SPACE_UNKNOWN | JITSCOPE_NOT_FOLLOWED,
                                         .type = {.coarse = JITSCOPE_COARSE_OTHER},
                                         .functions = stack.data(),
                                         .function_count = stack.size()};
    jitscope_object_allocated(&allocation, nullptr);
  }
  return true;
}

}  // namespace jitscope::v8
