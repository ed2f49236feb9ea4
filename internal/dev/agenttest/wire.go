package agenttest

import (
	"strconv"
	"strings"
)

// A wireFormat is one model API's way to return a tool result, and to stream a call or a last word.
type wireFormat struct {
	result func(object) (any, bool)
	events func(call *Call, id string) []object
	end    string
	whole  func(call *Call, id string) object // the answer to a request that wants no stream; may be nil
}

const lastWord = "The script is over."

func formatOf(path string) (wireFormat, bool) {
	switch {
	case strings.HasSuffix(path, "/messages"):
		return wireFormat{result: member("type", "tool_result", "content"), events: anthropicEvents}, true
	case strings.HasSuffix(path, "/responses"):
		return wireFormat{result: member("type", "function_call_output", "output"), events: responsesEvents}, true
	case strings.HasSuffix(path, "/chat/completions"):
		return wireFormat{result: chatResult, events: chatEvents, end: "data: [DONE]\n\n", whole: chatCompletion}, true
	case strings.HasSuffix(path, ":streamGenerateContent"):
		return wireFormat{events: geminiEvents, result: func(o object) (any, bool) {
			result, ok := o["functionResponse"]
			return result, ok
		}}, true
	}
	return wireFormat{}, false
}

func member(key, value, wanted string) func(object) (any, bool) {
	return func(o object) (any, bool) { return o[wanted], o[key] == value }
}

// chatResult passes over the results that Copilot makes up to announce that a background command has ended.
func chatResult(o object) (any, bool) {
	id, _ := o["tool_call_id"].(string)
	number, scripted := strings.CutPrefix(id, "call_")
	_, err := strconv.Atoi(number)
	return o["content"], o["role"] == "tool" && scripted && err == nil
}

func anthropicEvents(call *Call, id string) []object {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": lastWord}, "end_turn"
	if call != nil {
		block = object{"type": "tool_use", "id": id, "name": call.Tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(call.Args)}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return []object{
		{"type": "message_start", "message": object{
			"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []any{}, "usage": usage,
		}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	}
}

func responsesEvents(call *Call, id string) []object {
	item := object{"type": "message", "role": "assistant", "content": []any{object{"type": "output_text", "text": lastWord}}}
	if call != nil {
		item = object{"type": "function_call", "call_id": id, "name": call.Tool, "arguments": encode(call.Args)}
		if at := strings.LastIndex(call.Tool, "__"); at >= 0 { // an MCP server's tools are a namespace
			item["namespace"], item["name"] = call.Tool[:at], call.Tool[at+2:]
		}
	}
	response := object{"id": "resp_" + id}
	return []object{
		{"type": "response.created", "response": response},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": response},
	}
}

func chatEvents(call *Call, id string) []object {
	message, finish := chatMessage(call, id)
	return []object{
		chatObject("chat.completion.chunk", id, object{"delta": message}),
		chatObject("chat.completion.chunk", id, object{"delta": object{}, "finish_reason": finish}),
	}
}

func chatCompletion(call *Call, id string) object {
	message, finish := chatMessage(call, id)
	return chatObject("chat.completion", id, object{"message": message, "finish_reason": finish})
}

func chatMessage(call *Call, id string) (message object, finish string) {
	if call == nil {
		return object{"role": "assistant", "content": lastWord}, "stop"
	}
	function := object{"name": call.Tool, "arguments": encode(call.Args)}
	return object{"role": "assistant", "tool_calls": []any{object{"index": 0, "id": id, "type": "function", "function": function}}}, "tool_calls"
}

func chatObject(kind, id string, choice object) object {
	choice["index"] = 0
	answer := object{"id": "chat_" + id, "object": kind, "created": 1, "model": "scripted", "choices": []any{choice}}
	if choice["finish_reason"] != nil {
		answer["usage"] = object{"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
	}
	return answer
}

func geminiEvents(call *Call, _ string) []object {
	part := object{"text": lastWord}
	if call != nil {
		part = object{"functionCall": object{"name": call.Tool, "args": call.Args}}
	}
	candidate := object{"content": object{"role": "model", "parts": []any{part}}, "finishReason": "STOP"}
	return []object{{"candidates": []any{candidate}}}
}
