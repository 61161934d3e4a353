package main

func init() {
	further = append(further, listCommand, historyCommand, statusCommand, getCommand, diffCommand, timelineCommand, compareCommand)
}
