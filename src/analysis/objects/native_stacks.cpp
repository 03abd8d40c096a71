#include "analysis/objects/native_stacks.h"

#include <re2/re2.h>

#include <map>

#include "analysis/cpu/attribution.h"
#include "analysis/objects/native_blocks.h"

namespace jitscope::analysis {
namespace {

// Functions that only pass a request on to malloc. The group is the name to show.
constexpr const char* kAllocators =
    R"(^(?:.*::)?(operator new|(?:g_|g_try_|g_slice_|monoeg_|monoeg_g_|moz_|CRYPTO_|uv__|uprv_|_*libc_|__)?)"
    R"(x?(?:[mczv]alloc|realloc|reallocarray|memalign|posix_memalign|aligned_alloc|strn?dup|memdup)\w{0,3}|)"
    R"(\w*Alloc\w*WithRetry|AllocForZlib|AllocForBrotli|UncheckedRealloc|UncheckedMalloc)(?:$|[(<\[ .@]))";

// Others of the standard library, such as std::function, can have the program's code inlined.
constexpr const char* kContainers =
    R"(^(?:[\w:<>*& ]+ )?(?:std|__gnu_cxx)::(?:__cxx11::|__1::|__detail::)?_*(?:new_allocator|allocator|[vV]ector|)"
    R"(basic_string|[dD]eque|Hashtable|hash_table|Map_base|Rb_tree|tree|list|List_base|make_unique|make_shared))";

// The V8 agent stands between V8 and the allocator of array buffers.
constexpr const char* kPassesThrough = R"(jitscope::.*::on_(?:re)?allocate\b)";

// V8 keeps a tree of the objects that it samples for us, and Dart makes timeline events for us.
constexpr const char* kOurs =
    R"(jitscope::|v8::internal::SamplingHeapProfiler::|dart::TimelineEventPlatformRecorder::)";

class NativeStacks {
 public:
  explicit NativeStacks(Profile& profile) : profile_(profile), roles_(profile.functions.size()) {}

  // Returns false for a block of jitscope's own.
  bool prepare(Allocation& block) {
    const auto [entry, is_new] = known_.try_emplace({block.stack, block.type});
    if (is_new && !is_ours(block.stack)) entry->second = cut(block.stack, profile_.types[block.type].name);
    if (entry->second) std::tie(block.stack, block.type) = *entry->second;
    return entry->second.has_value();
  }

 private:
  using StackAndType = std::pair<StackId, uint32_t>;

  struct Role {
    bool is_ours = false;
    bool is_skipped = false;
    std::string allocator;
  };

  const Role& role_at(StackId stack) {
    const FunctionId id = profile_.frames[profile_.stacks[stack].frame].function;
    std::optional<Role>& known = roles_[id];
    if (known) return *known;
    Role& role = known.emplace();
    const Function& function = profile_.functions[id];
    if (function.kind == FunctionKind::managed) return role;
    const bool passes = RE2::PartialMatch(function.name, passes_through_) ||
                        function.file.ends_with("/libjitscope-malloc.so");
    role.is_ours = !passes && RE2::PartialMatch(function.name, ours_);
    role.is_skipped = RE2::PartialMatch(function.name, allocators_, &role.allocator) || passes ||
                      RE2::PartialMatch(function.name, containers_);
    return role;
  }

  // Managed code further in is the program's, whoever called it.
  bool is_ours(StackId stack) {
    if (attribution_.tier_of(stack) == "profiler") return true;
    for (; stack != kEmptyStack && !profile_.is_managed(profile_.stacks[stack].frame);
         stack = profile_.stacks[stack].parent) {
      if (role_at(stack).is_ours) return true;
    }
    return false;
  }

  StackAndType cut(StackId stack, std::string type) {
    for (; profile_.stacks[stack].parent != kEmptyStack && role_at(stack).is_skipped;
         stack = profile_.stacks[stack].parent) {
      if (!role_at(stack).allocator.empty()) type = role_at(stack).allocator;
    }
    const Function& caller = profile_.function_of(profile_.stacks[stack].frame);
    const bool is_named =
        caller.kind == FunctionKind::native || (caller.kind == FunctionKind::unknown && !caller.file.empty());
    if (is_named && owner_of_block(profile_, stack) != stack) type = caller.name;
    return {stack,
            profile_.types.intern({.name = type, .type_name = type, .coarse = format::CoarseType::other})};
  }

  Profile& profile_;
  Attribution attribution_{profile_};
  RE2 allocators_{kAllocators};
  RE2 containers_{kContainers};
  RE2 passes_through_{kPassesThrough};
  RE2 ours_{kOurs};
  std::vector<std::optional<Role>> roles_;  // By FunctionId.
  std::map<StackAndType, std::optional<StackAndType>> known_;
};

}  // namespace

void prepare_native_blocks(Profile& profile) {
  if (std::none_of(profile.allocations.begin(), profile.allocations.end(),
                   [](const Allocation& each) { return each.is_native; }))
    return;
  NativeStacks stacks(profile);
  std::vector<Allocation> kept;
  for (Allocation& object : profile.allocations) {
    if (!object.is_native || stacks.prepare(object)) kept.push_back(object);
  }
  profile.allocations = std::move(kept);
}

}  // namespace jitscope::analysis
