#include "cli/report.h"
#include "cli/top.h"

namespace jitscope::cli {

using namespace analysis;

void print_top_json(const Top& top) {
  const Profile& profile = top.profile;
  JsonWriter json;
  json.object([&] {
    json.field("unit", "ns");
    json.field("clock", profile.session.wall ? "wall" : "cpu");
    json.field("total", top.total);
    json.field("samples", profile.samples.size());
    json.object("tiers", [&] {
      for (const auto& [tier, time] : top.tiers) json.field(tier, time);
    });
    const auto threads = time_by(profile, [](const Sample& sample) { return ThreadId{sample.thread}; });
    json.objects("threads", threads, [&](const auto& share) {
      json.field("pid", profile.pid_of(share.first));
      json.field("tid", profile.threads[share.first].tid);
      json.field("name", profile.threads[share.first].name);
      json.field("total", share.second);
    });
    json.objects("rows", first_rows(top.rows, top.report), [&](const HotSpot& row) {
      const Function& function = profile.functions[row.function];
      write_function(json, {function.name, std::string(row.file), row.line,
                            top.options.lines ? 0 : function.column, function.kind});
      json.field("self", row.self);
      json.field("own", row.own);
      json.field("total", row.total);
    });
    if (!top.options.tree && top.options.callers.empty()) return;
    json.objects(top.options.tree ? "tree" : "callers", first_rows(top.tree, top.report),
                 [&](const TreeNode& node) {
                   json.field("depth", node.depth);
                   write_function(json, profile.functions[node.function]);
                   if (top.options.tree) json.field("self", node.self);
                   json.field("total", node.total);
                 });
  });
  print_json(json);
}

}  // namespace jitscope::cli
