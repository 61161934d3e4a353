package main

func init() { further = append(further, collectCommand, versionCommand) }
