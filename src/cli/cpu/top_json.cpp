#include "cli/common/report.h"
#include "cli/cpu/top.h"

namespace jitscope::cli {

using namespace analysis;

void print_top_json(const Top& top) {
  const Profile& profile = top.profile;
  JsonWriter json;
  json.object([&] {
    json.field("unit", profile.measure.unit);
    json.field("measure", profile.measure.name);
    json.field("clock", profile.session.wall ? "wall" : "cpu");
    write_weight(json, profile, "total", top.total);
    json.field("samples", top.samples);
    json.object("tiers", [&] {
      for (const auto& [tier, time] : top.tiers) write_weight(json, profile, tier, time);
    });
    const auto threads = time_by(profile, [](const Sample& sample) { return ThreadId{sample.thread}; });
    json.objects("threads", threads, [&](const auto& share) {
      json.field("pid", profile.pid_of(share.first));
      json.field("tid", profile.threads[share.first].tid);
      json.field("name", profile.threads[share.first].name);
      write_weight(json, profile, "total", share.second);
    });
    if (top.options.by != GroupBy::function) {
      return json.objects("rows", first_rows(top.groups, top.report), [&](const GroupTime& row) {
        write_function(json, row.group);
        write_weight(json, profile, "self", row.self);
        write_weight(json, profile, "own", row.own);
        write_weight(json, profile, "total", row.total);
      });
    }
    json.objects("rows", first_rows(top.rows, top.report), [&](const HotSpot& row) {
      const Function& function = profile.functions[row.function];
      write_function(json, {function.name, std::string(row.file), row.line,
                            top.options.lines ? 0 : function.column, function.kind});
      write_weight(json, profile, "self", row.self);
      write_weight(json, profile, "own", row.own);
      write_weight(json, profile, "total", row.total);
    });
    if (!top.options.tree && top.options.callers.empty()) return;
    if (!top.options.tree) json.field("callers_cut", top.is_tree_cut);
    json.objects(top.options.tree ? "tree" : "callers", first_rows(top.tree, top.report),
                 [&](const TreeNode& node) {
                   json.field("depth", node.depth);
                   write_function(json, profile.functions[node.function]);
                   if (top.options.tree) write_weight(json, profile, "self", node.self);
                   if (top.options.tree) write_weight(json, profile, "own", node.own);
                   write_weight(json, profile, "total", node.total);
                 });
  });
  print_json(json);
}

}  // namespace jitscope::cli
