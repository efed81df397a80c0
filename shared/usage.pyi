from fablewire.shared.api.usage import *
