#include "run/run.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <limits>
#include <new>
#include <utility>
#include <vector>

#include "io/hdf5.hpp"
#include "io/result_file.hpp"
#include "parallel/errors.hpp"
#include "run/worker.hpp"

namespace barron {
namespace {

/// Teams work at their own pace, and meet this often to share failures and requests to stop.
constexpr double kMeetingSeconds = 1;

/// The replicas, dealt out to as many teams as the ranks allow. The deal ignores which have ended:
/// a replica's bits depend on the size of its team, which a resume must therefore keep.
struct Deal {
  Deal(const Ensemble& ensemble, std::size_t replicas, Communicator ranks)
      : teams(std::min(static_cast<int>(replicas), ranks.size())),
        team(team_of(ranks.rank(), ranks.size())) {
    std::vector<std::deque<std::size_t>> queues(static_cast<std::size_t>(teams));
    for (std::size_t r = 0; r < replicas; ++r) {
      if (!ensemble.ended(r)) queues[r % queues.size()].push_back(r);
    }
    for (const auto& each : queues) turns = std::max(turns, each.size());
    queue = queues[static_cast<std::size_t>(team)];
  }

  /// Neighbouring ranks, which tend to share a node, make a team.
  [[nodiscard]] int team_of(int rank, int size) const { return rank * teams / size; }
  [[nodiscard]] int leader_of(int number, int size) const {
    return (number * size + teams - 1) / teams;
  }

  int teams;
  int team;
  std::deque<std::size_t> queue;
  std::size_t turns = 0;
};

Ensemble starting_ensemble(const Job& job) {
  Ensemble ensemble(job.contents, job.replicas);
  if (job.extend) ensemble.reopen();
  return ensemble;
}

Controls for_rank(Controls controls, Communicator ranks) {
  if (ranks.rank() != 0) controls.progress = nullptr;
  return controls;
}

class Loop {
 public:
  Loop(const Job& job, const Controls& controls, Communicator ranks)
      : controls_(for_rank(controls, ranks)),
        ranks_(ranks),
        contents_(job.contents),
        earlier_seconds_(contents_.has("result") ? contents_.child("result").real("seconds") : 0),
        ensemble_(starting_ensemble(job)),
        deal_(ensemble_, job.replicas, ranks),
        team_(ranks, deal_.team),
        worker_(job, controls_, ensemble_, deal_.queue, deal_.turns, earlier_seconds_,
                team_.ranks()) {}

  Record run() && {
    const bool checkpoints = !controls_.output.empty() && !controls_.only_if_stopped;
    in_teams([&] { worker_.begin(); });
    if (checkpoints) save_first();
    meet();
    do {
      const double due = checkpoints ? saved_at_ + controls_.checkpoint_every : kNever;
      in_teams([&] { worker_.work(std::min(now_ + kMeetingSeconds, due), saving_seconds_); });
      meet();
      if (now_ >= due && busy_ && !stopping_) save(Status::kRunning);
    } while (busy_ && !stopping_);
    if (checkpoints || (busy_ && !controls_.output.empty())) {
      save(Status::kStopped);
    } else {
      collect(Status::kStopped);
    }
    return std::move(contents_);
  }

 private:
  static constexpr double kNever = std::numeric_limits<double>::infinity();

  /// Runs what is collective within each team, and lets one team's failure reach all.
  void in_teams(const std::function<void()>& work) const {
    std::exception_ptr failure;
    try {
      work();
    } catch (const std::bad_alloc&) {
      throw;  // The rank's own team does not know of it, so there is no meeting to go to.
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    ranks_.together([&] {
      if (failure) std::rethrow_exception(failure);
    });
  }

  void meet() {
    const bool requested = controls_.stop_requested && controls_.stop_requested();
    std::array<double, 3> views = {Stopwatch(controls_.start).seconds(), worker_.idle() ? 0.0 : 1.0,
                                   requested || worker_.stopping() ? 1.0 : 0.0};
    ranks_.max(views);
    now_ = views[0];
    busy_ = views[1] > 0;
    stopping_ = views[2] > 0;
  }

  /// Brings contents_ up to date on all ranks. A run that has not ended gets the status given.
  void collect(Status unfinished) {
    Record own;
    in_teams([&] { own = worker_.take_records(); });
    for (int team = 0; team < deal_.teams; ++team) {
      const Record records = deal_.teams == 1 ? std::exchange(own, {}) : from_team(team, own);
      for (const auto& [index, record] : records.children()) {
        ensemble_.set(std::stoul(index), record);
      }
    }
    meet();
    Report report = ensemble_.report();
    if (!has_ended(report.status)) report.status = unfinished;
    report.seconds = earlier_seconds_ + now_;
    report.ranks = ranks_.size();
    ensemble_.store(contents_);
    contents_.set_child("result", to_record(report));
  }

  [[nodiscard]] Record from_team(int team, const Record& own) const {
    const int leader = deal_.leader_of(team, ranks_.size());
    std::string image = ranks_.rank() == leader ? to_hdf5(own) : "";
    ranks_.broadcast(image, leader);
    return from_hdf5(std::move(image));
  }

  void save(Status unfinished) {
    meet();
    const double before = now_;
    collect(unfinished);
    ranks_.together([&] {
      if (ranks_.rank() == 0) write_result_file(controls_.output, contents_, controls_.existing);
    });
    controls_.existing = Existing::kReplace;
    meet();
    saved_at_ = now_;
    saving_seconds_ = now_ - before;
  }

  /// No work is lost yet, so a failure here counts as a bad choice of file.
  void save_first() {
    try {
      save(Status::kRunning);
    } catch (const InputError&) {
      throw;
    } catch (const std::runtime_error& error) {
      throw InputError(std::string("--output: ") + error.what());
    }
  }

  Controls controls_;
  Communicator ranks_;
  Record contents_;
  double earlier_seconds_;
  Ensemble ensemble_;
  Deal deal_;
  Team team_;
  Worker worker_;

  // Agreed between all ranks.
  double now_ = 0;
  bool busy_ = true;
  bool stopping_ = false;
  double saved_at_ = 0;
  double saving_seconds_ = 0;
};

}  // namespace

Record run(const Job& job, const Controls& controls, Communicator ranks) {
  return Loop(job, controls, ranks).run();
}

}  // namespace barron
