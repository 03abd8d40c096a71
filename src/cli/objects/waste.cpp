#include "cli/objects/waste.h"

#include <fmt/core.h>

#include "analysis/exact_lifetimes/waste.h"
#include "base/error.h"
#include "cli/objects/exact_report.h"
#include "cli/objects/object_report.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

struct WasteReport {
  const Profile& profile;
  const Waste& waste;
  const ReportOptions& options;
  Grouping grouping;
};

std::string byte_seconds_text(double amount) { return size_text(whole(amount)) + "·s"; }

std::string share_text(double part, double all) {
  constexpr double kSteps = 1e6;
  return percent_text(all > 0 ? whole(part / all * kSteps) : 0, whole(kSteps));
}

void print_waste_table(const WasteReport& report, WasteGroup WasteSite::*group) {
  constexpr size_t kWasteRows = 8;
  constexpr size_t kDrops = 2;
  constexpr size_t kWidth = 44;
  constexpr double kLeastDrop = 0.2;
  const std::vector<const WasteSite*> sites = report.waste.ranked(group);
  if (sites.empty()) return print_line("  none");
  SiteTable table(report.profile, Grouping::function,
                  {">waste", ">share", ">bytes", ">objects", ">of all", "type"});
  const auto shown = first_rows(sites, report.options, kWasteRows);
  for (const WasteSite* site : shown) {
    const WasteSum& sum = (site->*group).sum;
    table.add(
        {byte_seconds_text(sum.byte_seconds), share_text(sum.byte_seconds, report.waste.total().byte_seconds),
         size_text(sum.bytes), number_text(sum.count), percent_text(sum.count, whole(site->site.count)),
         site->site.type != nullptr ? shorten(site->site.type->name, kWidth) : "all"},
        {.places = site->site.places});
    const std::vector<Waste::Drop> drops = report.waste.drops_of(site->*group);
    for (const auto& [places, part] : std::span(drops).first(std::min(drops.size(), kDrops))) {
      if (places != drops[0].first && part.byte_seconds <= kLeastDrop * sum.byte_seconds) break;
      table.add({"", "", "", number_text(part.count), "", "  dropped near"}, {.places = {places->front()}});
    }
  }
  table.print(0);
  if (sites.size() > shown.size())
    print_line(fmt::format("  and {}; see --limit", count_text(sites.size() - shown.size(), "smaller row")));
}

// It is about the largest part of the waste that a program can avoid. A nursery is meant to fill with the
// dead.
std::string waste_advice(const WasteReport& report) {
  constexpr double kLeastShare = 0.1;
  const std::vector<const WasteSite*> sites = report.waste.ranked(&WasteSite::dead);
  const WasteSite& worst = **std::ranges::max_element(sites, {}, &WasteSite::old_byte_seconds);
  if (worst.old_byte_seconds <= kLeastShare * report.waste.total().byte_seconds)
    return "No site stands out. Objects that die in the nursery are cheap to free, however long they wait "
           "there.";
  std::string objects = worst.site.type != nullptr ? worst.site.type->name + " objects" : "objects";
  if (!worst.site.places.empty())
    objects += " from " + report.profile.functions[worst.site.places.front().function].name;
  if (worst.promoted.sum.byte_seconds > worst.old_byte_seconds / 2) {
    return fmt::format(
        "The {} live just long enough to be promoted. Drop them sooner, as with a smaller batch, "
        "queue or cache, or give the runtime a larger nursery.",
        objects);
  }
  return fmt::format(
      "The {} die in the old generation, and wait for a full collection. Reuse them, or make fewer.",
      objects);
}

void print_waste_text(const WasteReport& report) {
  const WasteSum& total = report.waste.total();
  if (total.count == 0)
    return print_line("No object that was born in the selected part of the recording has died.");
  const double seconds = static_cast<double>(report.waste.duration()) / 1e9;
  print_heading(shorten(command_text(report.profile.session.command), 100));
  print_line(fmt::format("Dead objects held {} on average, over {}. That is a waste of {}.",
                         size_text(seconds > 0 ? whole(total.byte_seconds / seconds) : 0),
                         duration_text(report.waste.duration()), byte_seconds_text(total.byte_seconds)));
  print_line(
      "1 MB·s is 1 MB that stays for a second after the program dropped it. Tracing stretches the seconds.");
  if (const uint64_t bound = total_of(report.profile).error_bound)
    print_line(fmt::format("Deaths are right to within {}.", count_text(bound, "allocation")));
  print_line();
  print_heading("Promoted to the old generation, and dropped soon after");
  print_waste_table(report, &WasteSite::promoted);
  print_line();
  print_heading("Held longest after they were dropped");
  print_waste_table(report, &WasteSite::dead);
  print_line();
  print_wrapped("", waste_advice(report));
}

void write_waste_sum(JsonWriter& json, const WasteSum& sum) {
  json.field("count", sum.count);
  json.field("bytes", sum.bytes);
  json.field("byte_seconds", sum.byte_seconds);
}

void print_waste_json(const WasteReport& report) {
  JsonWriter json;
  const auto write_group = [&](const char* key, const WasteSum& total, WasteGroup WasteSite::*group) {
    const std::vector<const WasteSite*> sites = report.waste.ranked(group);
    json.object(key, [&] {
      write_waste_sum(json, total);
      json.objects("rows", first_rows(sites, report.options), [&](const WasteSite* site) {
        write_site(json, report.profile, site->site, report.grouping);
        write_waste_sum(json, (site->*group).sum);
        json.field("allocated", whole(site->site.count));
        json.objects("dropped", report.waste.drops_of(site->*group), [&](const Waste::Drop& drop) {
          write_places(json, report.profile, *drop.first, report.grouping);
          write_waste_sum(json, drop.second);
        });
      });
    });
  };
  json.object([&] {
    write_trace(json, report.profile);
    json.field("duration_ns", report.waste.duration());
    write_group("promoted", report.waste.total_promoted(), &WasteSite::promoted);
    write_group("held", report.waste.total(), &WasteSite::dead);
  });
  print_json(json);
}

}  // namespace

int run_waste(const ReportOptions& report, Grouping grouping) {
  Waste waste(report.selection, grouping);
  const Profile profile = open_profile(report, {.parts = {.allocations = true, .lives = &waste}});
  if (!is_exact(profile, report.selection)) {
    throw Error(fmt::format(
        "--waste needs to know when each object died, and {} has no exact lifetimes{}; record with "
        "`jitscope record --exact-lifetimes -- COMMAND`",
        report.name(), profile.traces.empty() ? "" : " for that process"));
  }
  if (const std::optional<ProcessId> process = waste.process_without_nursery()) {
    throw Error(
        fmt::format("--waste needs a collector with a nursery, and process {} had none while it was traced. "
                    "`jitscope lifetimes` still shows when its objects died",
                    profile.processes[*process].identity.pid));
  }
  (report.json ? print_waste_json : print_waste_text)({profile, waste, report, grouping});
  return 0;
}

}  // namespace jitscope::cli
