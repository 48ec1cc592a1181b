// ts_run_requests: accesses that reach DDR's channels at once, from events and not from a PE.
#include "models/include/driver.h"
#include "models/parts/memory_access.h"
#include "models/pe/pe.h"
#include "sim/arithmetic.h"

typedef struct {
    ts_task *task;
    ts_buffer memory; // all of DDR
    const ts_request *next, *end;
    int64_t most_reads, reads, writes;
    int64_t unserved; // of all the requests
    Cycle answered;   // the latest so far
    bool is_offering, is_asleep;
    EventList spare;
} Session;

typedef struct {
    Event event;
    Session *session;
    Region region;
    MemoryAccess access;
} Flight;

static void offer(Session *session);

static void retire(Event *event) {
    Flight *flight = CONTAINER_OF(event, Flight, event);
    Session *session = flight->session;
    --*(flight->access.writes ? &session->writes : &session->reads);
    event_list_append(&session->spare, event);
    if (!session->is_offering)
        offer(session);
}

static void served(MemoryAccess *access, Cycle end) {
    Flight *flight = CONTAINER_OF(access, Flight, access);
    Session *session = flight->session;
    Cycle answered = end + memory_access_latency(session->task->machine, access);
    session->answered = MAX(session->answered, answered);
    if (access->writes)
        retire(&flight->event);
    else
        engine_schedule(session->task->core.engine, &flight->event, answered, retire);
    if (--session->unserved == 0 && session->is_asleep)
        task_wake(&session->task->core, session->answered);
}

static void submit(Session *session, const ts_request *request) {
    ts_task *task = session->task;
    Event *spare = event_list_pop(&session->spare);
    Flight *flight =
        spare ? CONTAINER_OF(spare, Flight, event) : chip_memory(task->chip, sizeof *flight);
    flight->session = session;
    flight->region = region_of_bytes(&session->memory, request->address, request->bytes);
    flight->access = memory_access_at(task->chip, region_begin(&flight->region));
    flight->access.bytes = request->bytes;
    flight->access.writes = request->writes;
    flight->access.served = served;
    if (request->writes) {
        session->writes++;
        task->traffic.ddr_written_bytes += request->bytes;
    } else {
        session->reads++;
        task->traffic.ddr_read_bytes += request->bytes;
    }
    memory_access_submit(task->chip, &flight->access);
}

// Writes are held back only to save the host's memory: this many keep any channel busy.
static bool has_room(const Session *session, const ts_request *request) {
    enum { WRITES_PER_CHANNEL = 1024 };
    return request->writes
               ? session->writes < WRITES_PER_CHANNEL * session->task->machine->ddr.channels
               : session->reads < session->most_reads;
}

static void offer(Session *session) {
    session->is_offering = true;
    while (session->next < session->end && has_room(session, session->next))
        submit(session, session->next++);
    session->is_offering = false;
}

void ts_run_requests(ts_task *task, const ts_request *requests, int64_t count,
                     int64_t outstanding) {
    static const Obstacle answers = {"its requests", NULL};
    task_take_turn(&task->core);
    // The last reads' events may come after the task has run ahead.
    Session *session = chip_memory(task->chip, sizeof *session);
    *session = (Session){task,
                         {.bytes = task->machine->ddr.bytes, .at = {.memory = MEMORY_DDR}},
                         requests,
                         requests + count,
                         .most_reads = outstanding ? outstanding : count,
                         .unserved = count};
    offer(session);
    session->is_asleep = session->unserved > 0;
    if (session->is_asleep)
        task_sleep(&task->core, CAUSE_DDR, &answers);
    else
        task_wait_until(&task->core, CAUSE_DDR, session->answered);
}
