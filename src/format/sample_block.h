#pragma once

// Packs all samples of a chunk into one record at its start, because samples are most of a long recording.
// Each sample stores its position among the chunk's other records. Its stack is a node of a tree that many
// chunks share.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "format/records.h"
#include "format/stack_tree.h"

namespace jitscope::format {

// A track is the samples of a block that have these fields in common.
struct SampleTrack {
  uint32_t tid = 0;
  ThreadState state = ThreadState::running;
  StackEnd end = StackEnd::root;
  bool in_nanoseconds = false;  // Otherwise times and weights are in microseconds.
  JITSCOPE_FIELDS(tid, state, end, in_nanoseconds)

  Nanos unit() const { return in_nanoseconds ? 1 : kSampleResolution; }
  bool operator<(const SampleTrack& other) const { return fields() < other.fields(); }
};

struct SampleBlock {
  uint64_t tree = 0;   // Changes when the writer starts a new tree.
  uint64_t nodes = 0;  // The size of the tree before this block.
  Nanos time = 0;
  uint64_t count = 0;
  std::vector<SampleTrack> tracks;
  std::string_view heads;
  std::string_view frames;
  JITSCOPE_FIELDS(tree, nodes, time, count, tracks, heads, frames)
};

class SampleBlockWriter {
 public:
  // `position` is the number of other records before it in the chunk.
  void add(const Sample& sample, uint64_t position);

  bool empty() const { return block_.count == 0; }
  bool is_full() const;

  // Returns the record's payload, and starts the next block.
  std::string take();

  // Starts a new stack tree. Call it only between blocks.
  void start_tree();

 private:
  // The track's last sample, in the track's unit.
  struct Track {
    uint64_t time = 0;
    uint64_t weight = 0;
    std::vector<Address> frames;
    std::vector<uint32_t> nodes;  // Of each frame.
  };

  Track& write_track(const SampleTrack& key);
  void write_stack(std::span<const Address> frames, Track& track);

  SampleBlock block_{.nodes = 1};
  BitWriter heads_;
  BitWriter frames_;
  StackTreeWriter tree_;
  uint32_t blocks_of_tree_ = 0;
  std::map<SampleTrack, uint32_t> track_numbers_;
  std::vector<Track> tracks_;
  uint32_t track_ = 0;
  uint64_t position_ = 0;
  Nanos time_ = 0;
};

struct StoredSample {
  SampleHead head;
  const StackTree* tree = nullptr;
  uint32_t node = 0;
};

// If a block is lost, the reader cannot know the stacks that are added to that tree afterwards. Samples with
// such a stack have no frames.
class SampleBlockReader {
 public:
  // Returns false if the payload is malformed. The payload must stay valid until its samples are read.
  bool start(std::string_view payload);

  // Whether the next sample comes after no more than `position` of the records that follow the block.
  bool is_due(uint64_t position) const { return left_ > 0 && position_ <= position; }

  // Returns false, and drops the rest of the block, if it is malformed.
  bool read(StoredSample& sample);

  uint64_t lost_stacks() const { return lost_stacks_; }

 private:
  struct Track {
    uint64_t time = 0;
    uint64_t weight = 0;
    uint32_t node = 0;
  };

  bool read_stack(Track& track);

  SampleBlock block_;
  BitReader heads_;
  BitReader frames_;
  StackTree tree_;
  uint32_t nodes_ = 1;  // The size of the writer's tree. Ours is smaller if a block was lost.
  std::vector<Track> tracks_;
  uint32_t track_ = 0;
  uint64_t left_ = 0;
  uint64_t position_ = 0;
  Nanos time_ = 0;
  uint64_t lost_stacks_ = 0;
};

}  // namespace jitscope::format
