#include "models/pe/dataflow.h"

#include "models/pe/operation.h"

Dataflow *dataflow_new(void) {
    Dataflow *dataflow = g_new0(Dataflow, 1);
    dataflow->nodes = g_array_new(false, false, sizeof(DataflowNode));
    return dataflow;
}

void dataflow_free(Dataflow *dataflow) {
    g_array_unref(dataflow->nodes);
    g_free(dataflow);
}

static float add_node(Dataflow *dataflow, DataflowNode node) {
    uint32_t number = dataflow->nodes->len;
    uint32_t bits = (number / DATAFLOW_NODES_OF_A_SIGN) << 31 | 0x7fc00000 |
                    (number % DATAFLOW_NODES_OF_A_SIGN + 1);
    g_array_append_val(dataflow->nodes, node);
    float word;
    memcpy(&word, &bits, sizeof word);
    return word;
}

float dataflow_add_input(Dataflow *dataflow, float value) {
    return add_node(dataflow, (DataflowNode){TS_MOVE, .value = value});
}

float dataflow_apply(ts_task *task, ts_op op, float a, float b, float c) {
    Dataflow *dataflow = task->dataflow;
    int count = alu_operand_count(op);
    DataflowNode node = {op, .operands = {a, count > 1 ? b : 0, count > 2 ? c : 0}};
    dataflow->operations += task->machine->pe.costs[alu_exact_kind(op)].operations;
    if (op == TS_MOVE)
        return a;
    if (op == TS_SELECT && dataflow_node_of(dataflow, a) < 0)
        return a != 0 ? b : c;
    float values[3];
    bool is_constant = true;
    for (int i = 0; i < 3; i++) {
        values[i] = dataflow_value(dataflow, node.operands[i]);
        is_constant &= dataflow_node_of(dataflow, node.operands[i]) < 0;
    }
    node.value = alu_result(op, task->machine->pe.fma, values[0], values[1], values[2]);
    if (is_constant)
        return node.value;
    if ((dataflow->is_full = dataflow->nodes->len == DATAFLOW_MAX_NODES))
        task_fault(&task->core, "the dataflow graph is full");
    return add_node(dataflow, node);
}
