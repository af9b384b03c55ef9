title: Who was asked? Unit 1 quiz (all data are invented)
minutes: 10
questions:
- id: q1
  objective: u1-o1
  question: A school has 720 students. The cook wants to know what percent of them like the new soup. She asks 90 of the 300 students who buy lunch, and 63 say they like it. What is the population?
  options:
  - The 90 students she asks
  - The 300 students who buy lunch
  - The 720 students in the school
  - The 63 students who like the soup
  explanation: 'The population is the whole group that the cook wants to know about: the 720 students in the school. The 90 she asks are the sample. The 300 who buy lunch are the group she picks from, but her question is about the whole school. The 63 who like the soup are only the part of the sample that said yes.'
  answer: The 720 students in the school
- id: q2
  objective: u1-o1
  question: A museum wants to know if its 2,400 members like its new hours. It asks 80 members. They all answer, and 52 of them like the new hours. The museum reports, "65% like our new hours." What is the sample for this report?
  options:
  - The 80 members who answer
  - The 52 members who like the hours
  - The 2,400 members of the museum
  - The 28 members who do not like the hours
  explanation: 'The sample is the part of the population that you actually get answers from: the 80 members who answer. The 65% is 52 out of these 80. The 52 who like the hours leave out those who said no, who are in the sample too. The 2,400 members are the population. The 28 who do not like the hours are only the part of the sample that said no.'
  answer: The 80 members who answer
- id: q3
  objective: u1-o1
  question: A camp leader asks 40 campers at breakfast if they slept well, and 30 say yes. She wants to know how well the camp's 250 campers sleep. Which choice names both groups correctly?
  options:
  - 'Population: the 40 asked. Sample: the 30 who say yes.'
  - 'Population: the 250 campers. Sample: the 30 who say yes.'
  - 'Population: the 40 asked. Sample: the 250 campers.'
  - 'Population: the 250 campers. Sample: the 40 asked.'
  explanation: She wants to know about the 250 campers, so they are the population. She gets answers from the 40 asked, so they are the sample. Calling the 30 who say yes the sample leaves out the other 10 who answered. Calling the 40 asked the population mixes up who was asked with who she wants to know about. Calling the 250 campers the sample swaps the two words.
  answer: 'Population: the 250 campers. Sample: the 40 asked.'
- id: q4
  objective: u1-o3
  question: A principal wants to know what percent of her 800 students enjoy singing. Which sample is most likely to be like the population?
  options:
  - 250 students who come to the school's spring concert
  - 50 students picked by chance from the school's student list
  - 100 students who happen to walk past the music room
  - 60 students picked by chance from the school's music classes
  explanation: 'Picking 50 by chance from the school''s student list gives every student an equal chance, so this random sample will probably be like the school. The 250 at the concert are the biggest sample, but it leaves out students who stay away, who may enjoy singing less. Asking whoever walks past the music room is not random: music students have more chance. Picking 60 from music classes uses chance, but students in no music class have no chance at all.'
  answer: 50 students picked by chance from the school's student list
- id: q5
  objective: u1-o3
  question: A company wants to know what percent of its 1,000 workers are happy with their jobs. Which sample is most likely to be like the population?
  options:
  - 70 workers whose ID numbers are picked by chance
  - 300 workers who choose to fill in a form on the wall
  - 40 workers the boss picks because they seem typical
  - 120 workers who happen to be in the lunchroom at noon
  explanation: 'When chance picks the ID numbers, each worker is equally likely to be picked, so those 70 will probably be like the population. The 300 who choose to fill in a form are many, but volunteers often have stronger feelings than other workers. The 40 the boss picks depend on whom the boss knows and likes. The 120 in the lunchroom are just whoever is around: people who work at night or eat somewhere else have no chance.'
  answer: 70 workers whose ID numbers are picked by chance
- id: q6
  objective: u1-o3
  question: A college wants to know what percent of its 3,000 students ride a bus to class. Which sample is most likely to be like the population?
  options:
  - The first 150 students who happen to pass the bus stop
  - 600 students picked by chance from all who have a parking pass
  - 100 students picked by chance from all who attend the college
  - 45 students who raise their hands to help with the survey
  explanation: Picking 100 by chance from all who attend gives every student an equal chance, so this sample will probably be like the college. The 600 with a parking pass are a bigger sample picked by chance, but students with no pass are left out, so the percent would probably be too low. The 150 at the bus stop are whoever is around, and bus riders have more chance to be there. The 45 who raise their hands pick themselves, and may care more about buses than others do.
  answer: 100 students picked by chance from all who attend the college
