#pragma once

#include <set>

#include "format/call_records.h"
#include "format/snapshot_records.h"
#include "recorder/output/carried_objects.h"

namespace jitscope::recorder {

// Watches a recording go by, and keeps what a new file needs in order to stand alone. Its memory follows the
// live processes, threads, code and sampled objects, and not the time that has passed.
class Checkpoint final : public format::Writer::Observer {
 public:
  // A heap snapshot cannot be split over two files.
  bool is_inside_snapshot() const;

  // `writer` must not have this as its observer meanwhile.
  void write(format::Writer& writer);

  void on_record(uint32_t stream, format::RecordType type, std::string_view payload) override;
  void on_sample(uint32_t stream, const format::Sample& sample) override;
  void on_allocation(uint32_t stream, const format::Allocation& allocation) override;

 private:
  using Record = std::pair<format::RecordType, std::string>;

  struct Thread {
    std::map<format::ThreadEvent, std::string> names;              // These three are encoded records.
    std::map<uint32_t, std::string> open_spans;                    // By depth.
    std::vector<std::pair<std::string, std::string>> open_pauses;  // After their kinds.
    std::vector<format::CallEvent> open_calls;
    std::optional<format::Sample> waiting;
  };

  struct Stream {
    std::map<format::RecordType, std::string> latest;  // Of the types whose last record stands.
    std::set<Record> lasting;                          // Each of these holds for good.
    std::vector<std::string> rules;                    // Their order matters.
    symbols::ProcessCode code;
    CodeMap<format::ForeignCode> timed_code;
    std::set<std::string> untimed_code;
    CarriedObjects objects;
    std::map<uint32_t, Thread> threads;
    std::set<uint32_t> open_snapshots;

    void follow(format::RecordType type, std::string_view payload);
    void follow(const format::Thread& record, std::string_view payload);
    void follow(const format::Marker& record, std::string_view payload);
    void follow(const format::GcBegin& record, std::string_view payload);
    void follow(const format::GcEnd& record, std::string_view payload);
    void follow(const format::CallEvents& record, std::string_view payload);
    void follow(const format::ForeignCode& record, std::string_view payload);
    void write(format::Writer& writer, uint32_t id);
  };

  std::map<uint32_t, Stream> streams_;
};

}  // namespace jitscope::recorder
