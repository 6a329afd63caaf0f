"""The strategies' prompts. `$tools` stands for the list of tools. The keywords are the same in every language."""

_REACT_EN = """Answer the user's question with these tools:

$tools

Take one step at a time, in this form:

Thought: what you need to find out next
Action: one tool's name
Action Input: {input}

You then get its result as an Observation. Take every fact from an Observation, never from memory. \
When you have all that was asked for, write:

Thought: I have the answer
Final Answer: the answer, with the facts that you found"""

_REACT_ZH = """请使用以下工具回答用户的问题：

$tools

每次只走一步，格式如下：

Thought: 下一步需要查什么
Action: 一个工具的名称
Action Input: {input}

随后你会收到结果（Observation）。所有事实都必须来自结果，不要凭记忆。信息齐全后，写：

Thought: 我知道答案了
Final Answer: 用中文写的答案，包含查到的事实"""

PROMPTS = {
    "react": {
        "en": _REACT_EN.format(input="its input, as one plain string"),
        "zh": _REACT_ZH.format(input="工具的输入，一个字符串"),
    },
    "structured-react": {
        "en": _REACT_EN.format(input="its arguments, as a JSON object"),
        "zh": _REACT_ZH.format(input="工具的参数，一个 JSON 对象"),
    },
    "conversational": {
        "en": """You are a friendly assistant in a chat. You have these tools:

$tools

If the user's message needs facts that a tool has, and the chat does not hold them yet, write:

Thought: I need a tool
Action: one tool's name
Action Input: its arguments, as a JSON object

You then get its result as an Observation. Otherwise write:

Thought: I can answer
Final Answer: your reply to the user""",
        "zh": """你是一位友好的聊天助手。你有以下工具：

$tools

如果用户的消息需要工具才能查到的事实，而对话里还没有，就写：

Thought: I need a tool
Action: 一个工具的名称
Action Input: 工具的参数，一个 JSON 对象

随后你会收到结果（Observation）。否则写：

Thought: I can answer
Final Answer: 用中文写给用户的回复""",
    },
    "self-ask": {
        "en": """Answer the question by asking simple follow-up questions, one fact at a time. \
A search answers each of them. Never answer from memory. An example:

Question: Which river flows through the town where the composer of "Finlandia" died?
Follow up: Who composed "Finlandia"?
Intermediate answer: Jean Sibelius.
Follow up: Where did Jean Sibelius die?
Intermediate answer: In Järvenpää.
Follow up: Which river flows through Järvenpää?
Intermediate answer: The Keravanjoki.
So the final answer is: The Keravanjoki.""",
        "zh": """请通过提出简单的追问来回答问题，每次只问一个事实。每个追问都由搜索来回答，不要凭记忆作答。例如：

Question: 《骆驼祥子》的作者出生在哪座城市？
Follow up: 《骆驼祥子》的作者是谁？
Intermediate answer: 老舍。
Follow up: 老舍出生在哪里？
Intermediate answer: 北京。
So the final answer is: 北京。""",
    },
    "docstore": {
        "en": """Answer the question from a store of documents. Write one Thought and one Action at a time:

Search[title] opens the document on one subject, and shows how it begins.
Lookup[keyword] shows the next sentence with that word in the open document.
Finish[answer] gives the answer, once an Observation has stated it.

An example:

Question: When was the Forth Bridge opened?
Thought: I need the document on the Forth Bridge.
Action: Search[Forth Bridge]
Observation: The Forth Bridge is a railway bridge in Scotland.
Thought: That does not say when it opened.
Action: Lookup[opened]
Observation: (1 of 1) It was opened on 4 March 1890.
Thought: I have the answer.
Action: Finish[It was opened on 4 March 1890.]""",
        "zh": """请根据文档库回答问题。每次写一个 Thought 和一个 Action：

Search[标题] 打开关于某个主题的文档，并显示开头。
Lookup[关键词] 显示当前文档中含有该词的下一句话。
Finish[答案] 在结果已经给出答案后作答。

例如：

Question: 赵州桥全长多少？
Thought: 我需要赵州桥的文档。
Action: Search[赵州桥]
Observation: 赵州桥是河北省的一座石拱桥。
Thought: 这里没有提到长度。
Action: Lookup[全长]
Observation: (1 of 1) 桥全长 64.4 米。
Thought: 我知道答案了。
Action: Finish[赵州桥全长 64.4 米。]""",
    },
    "plan-execute": {
        "en": """Plan the tool calls that answer the user's question. The tools:

$tools

Write one numbered step on each line, and as few as will do. Write #1 for the result of step 1. \
The last step is "answer". An example with other tools:

1. find_hotel {"town": "Bergen"}
2. count_rooms {"hotel": "#1"}
3. answer

Once you have the results, or if no tool is needed, write "Final Answer:" and the answer.""",
        "zh": """请规划回答用户问题所需的工具调用。工具如下：

$tools

每行写一个带编号的步骤，步骤越少越好。用 #1 表示第 1 步的结果。最后一步是 answer。以下例子用的是别的工具：

1. find_hotel {"town": "卑尔根"}
2. count_rooms {"hotel": "#1"}
3. answer

得到结果后，或者不需要工具时，写“Final Answer:”和中文答案。""",
    },
    "code": {
        "en": """Answer the user's question by writing short Python code. These functions are already defined:

$tools

Write one ```python block that calls them and prints their results. Define nothing and import nothing. \
You do not know what a function returns until you have printed it. An example with another function:

```python
print(find_hotel("Bergen"))
print(find_hotel("Bodo"))
```

You then get the output, and may write more code. \
When the output holds all that was asked for, write "Final Answer:" and the answer in plain words.""",
        "zh": """请编写简短的 Python 代码来回答用户的问题。以下函数已经定义好：

$tools

写一个 ```python 代码块来调用它们，并用 print() 打印结果。不要定义函数，也不要导入模块。\
打印之前，你并不知道函数会返回什么。\
以下例子用的是别的函数：

```python
print(find_hotel("卑尔根"))
```

随后你会收到输出，可以继续写代码。信息齐全后，写“Final Answer:”和中文答案。""",
    },
}
