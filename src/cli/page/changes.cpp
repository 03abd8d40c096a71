#include "cli/page/changes.h"

#include <map>

#include "analysis/cpu/run_noise.h"
#include "base/error.h"
#include "cli/diff/diff_output.h"

namespace jitscope::cli {

using namespace analysis;

namespace {

// Copies the stacks of any run into the last one, so that functions which match become one.
class MatchedStacks {
 public:
  MatchedStacks(std::span<Profile> profiles, size_t old_runs)
      : profiles_(profiles), matcher_({profiles, old_runs}) {
    for (size_t run = 0; run < profiles.size(); ++run) {
      copies_.emplace_back(profiles[run].stacks.size(), kEmptyStack);
      std::set<uint32_t> seen;
      for (FunctionId id = 0; id < profiles[run].functions.size(); ++id) {
        const uint32_t number = matcher_.number_of(run, id);
        Function& function = functions_[number] = profiles[run].functions[id];
        // It stands for several, such as the anonymous functions of a file.
        if (!seen.insert(number).second) function.line = function.column = 0;
      }
    }
  }

  StackId copy(size_t run, StackId stack) {
    const Profile& from = profiles_[run];
    Profile& last = profiles_.back();
    std::vector<StackId>& copies = copies_[run];
    std::vector<StackId> missing;
    for (StackId at = stack; at != kEmptyStack && copies[at] == kEmptyStack; at = from.stacks[at].parent)
      missing.push_back(at);
    for (; !missing.empty(); missing.pop_back()) {
      const auto [parent, frame] = from.stacks[missing.back()];
      const uint32_t number = matcher_.number_of(run, from.frames[frame].function);
      const auto [known, is_new] = frames_.try_emplace(number);
      if (is_new)
        known->second = last.frames.intern({.function = last.add_function(functions_[number]),
                                            .file = last.add_text(""),
                                            .tier = last.add_text("")});
      copies[missing.back()] = last.stacks.push(copies[parent], known->second);
    }
    return copies[stack];
  }

 private:
  std::span<Profile> profiles_;
  FunctionMatcher matcher_;
  std::unordered_map<uint32_t, Function> functions_;  // These two are by the matcher's number.
  std::unordered_map<uint32_t, FrameId> frames_;
  std::vector<std::vector<StackId>> copies_;  // By run, and by its StackId.
};

// For a box that has 1/2, 1/4 and so on of the area of its flame graph.
void write_noise_factors(PageWriter& json, size_t runs) {
  constexpr int kHalvings = 40;
  json.array("factors", [&] {
    for (int halvings = 0; halvings <= kHalvings; ++halvings) {
      const NoiseFactors factors = noise_factors(runs, std::ldexp(1.0, -halvings));
      json.object([&] {
        json.field("spread", factors.spread);
        json.field("sampling", factors.sampling);
      });
    }
  });
}

}  // namespace

const char* name_in_page(DiffKind kind) {
  constexpr std::array kNames = {"", "samples", "calls", "allocations", "native", "heap"};
  return kNames[static_cast<size_t>(kind)];
}

PageChanges::PageChanges(std::span<const DiffSide> sides, std::span<Profile> profiles,
                         std::span<SetAside> blocks, size_t old_runs) {
  if (profiles.size() < 2) return;
  const auto exchange_all = [&] {
    for (size_t run = 0; run < profiles.size(); ++run) exchange(profiles[run], blocks[run]);
  };
  for (const DiffKind kind : {DiffKind::samples, DiffKind::calls, DiffKind::allocations})
    add(kind, {profiles, old_runs}, sides);
  exchange_all();
  add(DiffKind::native_allocations, {profiles, old_runs}, sides);
  exchange_all();
  move_to_last(profiles, old_runs);
}

void PageChanges::add(DiffKind kind, const Runs& runs, std::span<const DiffSide> sides) {
  try {
    all_.push_back({kind, common_subject(kind, GroupBy::function, runs, sides)});
  } catch (const Error&) {
    return;  // Some run lacks this kind. `diff` has reported that already, if it is the one that was asked
             // for.
  }
  Changes& changes = all_.back();
  changes.comparison = compare(runs, changes.subject.what);
  for (size_t run = 0; run < runs.all.size(); ++run) {
    const Profile& profile = runs.all[run];
    std::map<std::pair<StackId, uint32_t>, Estimate> sums;
    if (changes.subject.what == Compared::samples) {
      for (const Sample& sample : profile.samples)
        sums[{sample.stack, 0}] += estimate_of(profile.measure, sample.weight);
    } else if (changes.subject.what == Compared::allocations) {
      for (const Allocation& object : profile.allocations)
        sums[{object.stack, object.type}] += estimate_of(profile, object);
    }
    for (const auto& [key, amount] : sums) changes.stacks.push_back({run, key.first, key.second, amount});
  }
}

void PageChanges::move_to_last(std::span<Profile> profiles, size_t old_runs) {
  MatchedStacks stacks(profiles, old_runs);
  Profile& last = profiles.back();
  for (Changes& changes : all_) {
    for (const ChangeRow& row : changes.comparison.rows)
      changes.functions.push_back(last.add_function(row.function));
    for (StackAmount& each : changes.stacks) {
      each.stack = stacks.copy(each.run, each.stack);
      if (changes.subject.what == Compared::allocations)
        each.type = last.types.intern(profiles[each.run].types[each.type]);
    }
  }
}

void PageChanges::write(PageWriter& json, PageNames& names) const {
  json.objects("comparisons", all_, [&](const Changes& changes) {
    const Subject& subject = changes.subject;
    json.field("measure", name_in_page(changes.kind));
    json.field("title", subject.title);
    json.field("summary", total_change_text(subject, changes.comparison.total));
    json.field("unit", subject.unit);
    json.field("oldRuns", subject.old_runs);
    json.field("newRuns", subject.new_runs);
    json.object("total", [&] { write_change(json, changes.comparison.total); });
    size_t next = 0;
    json.objects("rows", changes.comparison.rows, [&](const ChangeRow& row) {
      json.field("fn", names.function(changes.functions[next++]));
      json.field("type", row.type);
      write_change(json, row.change);
    });
    write_noise_factors(json, subject.old_runs + subject.new_runs);
    json.object("stacks", [&] {
      json.column("run", changes.stacks, [](const StackAmount& each) { return each.run; });
      json.column("stack", changes.stacks, [&](const StackAmount& each) { return names.stack(each.stack); });
      json.column("type", changes.stacks, [](const StackAmount& each) { return each.type; });
      json.column("value", changes.stacks, [](const StackAmount& each) { return each.amount.value; });
      json.column("variance", changes.stacks, [](const StackAmount& each) { return each.amount.variance; });
    });
  });
}

}  // namespace jitscope::cli
