from fablewire.shared.api.review import *
