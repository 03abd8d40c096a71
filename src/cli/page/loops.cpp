// Node's event loops: how busy each was over time, and its stalls.

#include "cli/page/sections.h"

namespace jitscope::cli {

using namespace analysis;

void write_loops(PageWriter& json, const EventLoops& found, PageNames& names) {
  constexpr Nanos kShortestBar = 20 * kMillisecond;
  constexpr Nanos kMostBars = 2000;
  json.objects("loops", found.loops, [&](const EventLoop& loop) {
    const Nanos step = std::max(kShortestBar, (loop.to - loop.from) / kMostBars / 1000 * 1000);
    json.field("thread", loop.thread);
    json.field("from", loop.from / 1000);
    json.field("to", loop.to / 1000);
    json.field("step", step / 1000);
    json.field("utilization", loop.utilization(loop.from, loop.to));
    json.array("percents", [&] {
      for (Nanos start = loop.from; start < loop.to; start += step)
        json.value(std::lround(100 * loop.utilization(start, std::min(start + step, loop.to))));
    });
    json.array("stalls", [&] {
      for (const Stall& stall : found.stalls) {
        if (stall.thread != loop.thread) continue;
        json.object([&] {
          json.field("time", stall.time / 1000);
          json.field("ns", stall.duration);
          json.field("fn", names.function(stall.stack.front()));
          json.field("gc", stall.gc);
          json.field("blocking", stall.blocking);
          if (stall.blocking_call) json.field("call", names.function(*stall.blocking_call));
        });
      }
    });
  });
}

}  // namespace jitscope::cli
